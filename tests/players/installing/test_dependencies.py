"""What a submission may ask to have installed, in the forms that tools write."""

import sys
from pathlib import Path

import pytest

from arena.players.files.archives import InvalidSubmission
from arena.players.installing.dependencies import requirements_of
from classroom import lay_out

CONDA_LIST = """\
# platform: win-64
_libgcc_mutex=0.1=main
_anaconda_depends=2024.10=py312_mkl_0
ca-certificates=2024.3.11=haa95532_0
conda=24.1.2=py311haa95532_0
cpython=3.11.9=py311hd8ed1ab_0
lily=1.0=pypi_0
mine=0.1=dev_0
mkl_fft=1.3.8=py311h2bbff1b_0
numpy=1.26.4=py311hdab7c0b_0
numpy-base=1.26.4=py311hd01c5d8_0
python=3.11.9=he1021f5_0
python-dateutil=2.9.0post0=pyhd3eb1b0_2
pytorch=2.3.0=cpu_py311h1234567_0
pywin32=305=py311h2bbff1b_0
tzdata=2024a=h04d1e81_0
"""
# For each tool: what it writes, what is installed, and words of a note.
WRITTEN = {
    "pip, editable": (
        "# Editable install with no version control (mine==0.1.0)\n-e /home/ida/mine\nlily==1.0",
        ["lily==1.0"],
        "skipped line 2 of requirements.txt",
    ),
    "pip, folder": ("Mine @ file:///home/ida/My Frog\nlily", ["lily"], "skipped mine."),
    "pip, git": ("-e git+https://example.org/ida/m@1a2b#egg=mine", [], "skipped mine."),
    "pip, Windows folder": ("-e c:\\users\\ida\\mine\\\nlily", ["lily"], "skipped line 1"),
    "pip, Windows": ("pywin32==308\r\nlily==1.0\r\n".encode("utf-16"), ["lily==1.0"], "pywin32"),
    "pip, macOS": ("appnope==0.1.4\npyobjc-core==10.1", [], "appnope and pyobjc-core"),
    "pip, Debian": ("pkg_resources==0.0.0\npython-apt==2.4.0+ubuntu3", [], "pkg-resources"),
    "pip, PyTorch's index": ("torch==2.3.0+cpu", ["torch==2.3.0"], "version of torch"),
    "pip in conda": (
        "lily @ file:///C:/b/abs_0a/croot/lily_1620240208055/work\n"
        "pad @ file:///home/conda/bld/rattler-build_pad_1769093650/work/dist/pad-1-py3-none-any.whl\n"
        "conda @ file:///croot/conda_1620240208055/work\nmine @ file:///home/ida/work",
        ["lily", "pad"],
        "no version for lily and pad",
    ),
    "uv export": (
        "-e .\nlily==1.0 ; os_name == 'posix' \\\n    --hash=sha256:00 \\\n    --hash=sha256:11\n"
        "    # via mine\n./libs/pad\n",
        ['lily==1.0; os_name == "posix"'],
        "skipped line 1 of requirements.txt and line 6 of",
    ),
    "pip-compile": (
        "--index-url https://example.org/ida\n--trusted-host example.org\n\nlily[a]==1.0\n  # via",
        ["lily[a]==1.0"],
        "skipped --index-url and --trusted-host",
    ),
    "conda list": (
        CONDA_LIST,
        ["lily==1.0.*", "numpy==1.26.4.*", "python-dateutil==2.9.0post0", "torch==2.3.0.*"],
        "ca-certificates",
    ),
}


def read(files, folders=(".",)):
    lay_out(".", {"bot.py": "", **files})
    return requirements_of(Path("bot.py"), map(Path, folders))


def header(*lines):
    return "".join(f"# {line}\n" for line in ("/// script", *lines, "///"))


def test_requirements_come_from_the_header_and_the_nearest_list():
    supplied = "random\r\npython==3.11\r\nfrog-arena\r\n-e git+file:///arena#egg=frog_arena"
    supplied += "\r\n./frog_arena-0.3.0-py3-none-any.whl"  # As in a kit.
    files = {
        "bot.py": header("dependencies = [", '  "lily==1.0",', "]"),
        "a/requirements.txt": f"# Mine\r\nNumPy >= 2  # fast\r\n\r\n{supplied}".encode("utf-16"),
        "requirements.txt": "pandas",
    }
    assert read(files, ["a", "."]) == (["NumPy>=2", "lily==1.0"], [])
    assert read(files, []) == (["lily==1.0"], [])


@pytest.mark.parametrize(("text", "lines", "words"), WRITTEN.values(), ids=WRITTEN)
def test_what_a_tool_writes_is_read_with_a_note(text, lines, words, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    found = read({"requirements.txt": text})
    assert found.lines == lines
    assert words in " ".join(found.notes)
    assert "/ida" not in " ".join(found.notes)


def test_a_package_for_one_system_is_installed_on_that_system(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert read({"requirements.txt": "appnope\npywin32\ntriton"}).lines == ["appnope"]


@pytest.mark.parametrize(
    "line",
    [
        "lily @ file:///lily.whl",
        "lily[a]@https://example.org/lily",
        "git+file:///lily",
        "./lily",
        "lily-1.0-py3-none-any.whl",
        "lily-1.0.tar.gz ; os_name == 'posix'",
        "-e .",
        "-e lily",
        "-r other.txt",
        "--index-url file:///index",
    ],
)
def test_a_url_a_path_or_an_option_is_skipped_with_a_note(line):
    for files in (
        {"bot.py": header(f'dependencies = ["{line}"]')},
        {"requirements.txt": line, "other.txt": "lily"},
    ):
        lines, [note] = read(files)
        assert lines == []
        assert "skipped" in note


@pytest.mark.parametrize(
    "files",
    [
        {"requirements.txt": "my-frog==0.1", "pyproject.toml": 'project.name = "My_Frog"'},
        {"requirements.txt": "my-frog=0.1=pypi_0", "src/my_frog/__init__.py": ""},
        {"requirements.txt": "my-frog", "my_frog.py": "", "pyproject.toml": "not TOML"},
        {"requirements.txt": "my_frog @ file:///a", "bot.py": header('dependencies = ["my-frog"]')},
        {"bot.py": header('dependencies = ["my-frog"]', 'tool.uv.sources.my-frog.path = "../a"')},
        {"pyproject.toml": 'project.dependencies = ["my-frog"]\ntool.uv.sources.my-frog.git = ""'},
    ],
)
def test_the_authors_own_package_is_not_taken_from_the_index(files):
    lines, [note] = read(files)
    assert lines == []
    assert "skipped my-frog" in note


def test_a_package_from_another_index_is_taken_from_the_organizers():
    text = header('dependencies = ["lily"]', 'tool.uv.sources.lily = [{index = "pond"}]')
    assert read({"bot.py": text}).lines == ["lily"]


def test_notes_stay_few_and_short():
    text = "".join(f"{'x' * 500}{n} @ file:///a\n-e /{n}\n--option{n}\n" for n in range(1000))
    notes = read({"requirements.txt": text}).notes
    assert len(notes) == 2
    assert all(len(note) < 500 and " more" in note for note in notes)


def test_a_header_ends_at_the_last_of_its_closing_lines():
    text = header('note = """', "///", '"""', 'dependencies = ["lily"]')
    assert read({"bot.py": f"{text}# A comment.\nimport lily\n# ///\n"}).lines == ["lily"]


@pytest.mark.parametrize(
    "line",
    ["pip install lily", r'lily; os_name == "\ud800"', r'lily; os_name == "a\nRequires-Dist: b"'],
)
def test_any_other_line_is_refused_with_its_number(line):
    with pytest.raises(InvalidSubmission, match=r"line 2 of requirements\.txt has .* is a name"):
        read({"requirements.txt": f"# First\n{line}"})
