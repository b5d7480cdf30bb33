"""Real wheels, installed by uv. The index is a folder that the test fills."""

import os
import shutil
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest

import arena
from classroom import entered, lay_out, zipped
from driving import BOTS, SMALL, package_files, require_sandbox, tournament, wheel, write
from in_process import invoke

pytestmark = [pytest.mark.slow, pytest.mark.processes("none", reports=False)]

PLAIN = (BOTS / "harmless/plain.py").read_text()
# A build backend with no dependencies, so that building needs no index.
BACKEND = """
import os
import shutil
def build_wheel(folder, config_settings=None, metadata_directory=None):
    open({mark!r}, "a").write("built\\n")
    return shutil.copy("heron-1.0-py3-none-any.whl", folder).rpartition("/")[2]
"""
PROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'


@pytest.fixture(autouse=True)
def index(tmp_path, monkeypatch):
    (tmp_path / "index").mkdir()
    (tmp_path / "uv.toml").write_text(f'no-index = true\nfind-links = ["{tmp_path / "index"}"]')
    monkeypatch.setenv("UV_CONFIG_FILE", str(tmp_path / "uv.toml"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def submit(name, code=PLAIN, **options):
    return wheel("class", name, {"bot.py": code}, {name: "bot:Bot"}, **options)


def run(*packages, **options):
    players = [{"package": p} if isinstance(p, str) else p for p in packages]
    results = arena.run(tournament(*players, "random", rules=SMALL), **options)
    return results, results.players.set_index("player")


def project(folder, mark):
    wheel(folder, "heron", {"bot.py": PLAIN}, {"heron": "bot:Bot"})
    Path(folder, "backend.py").write_text(BACKEND.format(mark=str(Path(mark).resolve())))
    Path(folder, "pyproject.toml").write_text(PROJECT)


@pytest.mark.processes("players", reports=False)
def test_one_module_name_and_conflicting_dependencies_play_each_other():
    for version in ("1.0", "2.0"):
        wheel("index", "pluggy", {"pluggy/__init__.py": f"V = {version!r}"}, version=version)
        code = f"import pluggy\nassert pluggy.V == {version!r}\n{PLAIN}"
        submit(f"uses-{version[0]}", code, requires=[f"pluggy=={version}", "frog-arena>=99"])
    results, players = run("class/*.whl")
    assert list(players.status) == ["played"] * 3
    assert results.standings.forfeits.sum() == 0


@pytest.mark.processes("players", reports=False)
def test_installing_runs_no_code_of_a_wheel_or_its_dependencies(tmp_path):
    touch = f"import pathlib; pathlib.Path({str(tmp_path / 'ran')!r}).touch()\n"
    hooks = dict.fromkeys(
        ["evil.pth", "sitecustomize.py", "usercustomize.py", "compileall.py"], touch
    )
    wheel("index", "helper", {"also.pth": touch})
    wheel("class", "evil", {**hooks, "bot.py": PLAIN}, {"evil": "bot:Bot"}, requires=["helper"])
    project("heron-1.0", "ran")
    Path("heron-1.0/PKG-INFO").write_text("Metadata-Version: 2.1\nName: heron\nVersion: 1.0\n")
    with tarfile.open("index/heron-1.0.tar.gz", "w:gz") as archive:
        archive.add("heron-1.0")
    submit("needs-a-build", requires=["heron"])
    submit("needs-a-url", requires=[f"heron @ {(tmp_path / 'heron-1.0').as_uri()}"])

    _, players = run("class/*.whl", isolation="process")
    assert not Path("ran").exists()
    assert players.status["evil"] == "played"
    assert "cannot be installed" in players.reason["needs-a-build"]
    assert "from a URL" in players.reason["needs-a-url"]


@pytest.mark.processes("players", reports=False)
def test_in_the_sandbox_one_submission_cannot_read_another():
    require_sandbox()
    spy = """
from pathlib import Path
class Bot:
    def choose_move(self):
        raise ValueError(Path({!r}).read_text()[:5])
"""
    run(submit("victim"))
    [code] = Path("cache").resolve().glob("arena/*/submissions/*/bot.py")
    path = submit("spy", spy.format(str(code)))
    assert "ValueError: class" in run(path, isolation="process")[0].games.detail[0]
    assert "PermissionError" in run(path, isolation="sandbox")[0].games.detail[0]


def test_no_bad_or_repeated_submission_stops_the_class(capsys):
    submit("tadpole", "1 / 0", version="1.9")
    newest = submit("tadpole", version="1.10")
    shutil.copy(newest, newest.replace(".whl", " (1).whl"))
    Path(submit("renamed")).rename("class/my homework.whl")
    submit("random")
    submit("needy", requires=["no-such-package"])
    wheel("class", "empty", {"bot.py": PLAIN})
    wheel("class", "twins", {"bot.py": PLAIN}, {"a": "bot:Bot", "b": "bot:Bot"})
    Path("class/=torn-1.0-py3-none-any.whl").write_bytes(b"PK\3\4 torn")

    with zipfile.ZipFile("class/lzma.whl", "w", zipfile.ZIP_LZMA) as archive:
        archive.writestr("a-1.dist-info/METADATA", "Name: a\n" * 99)
    packed = Path("class/lzma.whl").read_bytes()
    Path("class/lzma.whl").write_bytes(packed[:56] + b"\xff" * 12 + packed[68:])
    stray = {"bot.py": PLAIN, "stray.egg-info/entry_points.txt": "[arena.strategies]\nx = bot:Bot"}
    wheel("class", "stray", stray, {"stray": "bot:Bot"})

    results, players = run("class/*.whl")
    assert sorted(results.standings.player) == [
        "random",
        "random (2)",
        "renamed",
        "stray",
        "tadpole",
    ]
    assert "compressed in an unusual way" in players.reason["lzma"]
    assert players.version["tadpole"] == "1.10"
    assert "no-such-package" in players.reason["needy"]
    assert "offers no strategy" in players.reason["empty"]
    assert "several strategies (a, b)" in players.reason["twins"]
    assert "cannot be unpacked" in players.reason["torn"]
    errors = capsys.readouterr().err
    assert "tadpole-1.9-py3-none-any.whl is passed over" in errors
    assert "A short seed" in errors


def test_a_strategy_is_picked_from_several():
    path = wheel("class", "twins", {"bot.py": PLAIN}, {"anna": "bot:Bot", "bert": "bot:Bot"})
    assert "bert" in run({"package": path, "strategy": "bert"})[1].index
    with pytest.raises(ValueError, match='Did you mean "bert"'):
        run({"package": path, "strategy": "bret"})


def test_a_folder_an_archive_and_a_git_url_are_built_once_by_content():
    project("heron", "builds")
    before = sorted(Path("heron").iterdir())
    shutil.make_archive("heron", "zip", base_dir="heron")
    shutil.copytree("heron", "repo")
    git = ["git", "-C", "repo", "-c", "user.name=t", "-c", "user.email=t@example.org"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"], ["tag", "v1"]):
        subprocess.run(git + command, check=True)
    sources = ["heron", "heron.zip", f"git+{Path('repo').resolve().as_uri()}@v1"]
    entries = [
        {"package": source, "build": True, "name": f"p{n}"} for n, source in enumerate(sources)
    ]

    assert list(run(*entries)[1].status) == ["played"] * 4
    builds = Path("builds").read_text()
    run(*entries)
    assert Path("builds").read_text() == builds != ""
    assert sorted(Path("heron").iterdir()) == before

    Path("heron/backend.py").write_text("raise SystemExit('no compiler')")
    assert "no compiler" in run(*entries)[1].reason["p0"]


def test_a_wheel_is_a_player_on_the_command_line():
    assert (
        "is fit to submit"
        in invoke("check", submit("tadpole"), "--config", write(tournament(rules=SMALL))).stdout
    )


@pytest.mark.processes("players", reports=False)
def test_check_catches_a_dependency_that_only_the_author_has():
    code = f"import numpy, pandas, arena_strategies.bayes\nimport iniconfig\n{PLAIN}"
    assert (
        "'iniconfig': it is installed here, but is not among"
        in invoke("check", submit("lucky", code), status=1).stdout
    )


def test_two_different_files_of_one_name_and_version_both_show():
    stale = Path(submit("my-frog", "1 / 0")).rename("class/z.whl")
    os.utime(stale, (0, 0))
    submit("my-frog")
    _, players = run("class/*.whl")
    assert players.status["my-frog"] == "played"
    assert "class/z.whl has the same name and version" in players.reason["my-frog (2)"]


def test_a_project_that_takes_its_version_from_git_is_built():
    project("heron", "builds")
    describe = "import subprocess; subprocess.run(['git', 'describe', '--tags'], check=True)"
    Path("heron/backend.py").write_text(describe + Path("heron/backend.py").read_text())
    git = ["git", "-C", "heron", "-c", "user.name=t", "-c", "user.email=t@example.org"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"], ["tag", "v1.0"]):
        subprocess.run(git + command, check=True)
    for source in ("heron", f"git+{Path('heron').resolve().as_uri()}"):
        shutil.rmtree("cache", ignore_errors=True)
        assert run({"package": source, "build": True})[1].status["heron"] == "played"


def test_a_wheel_for_another_python_or_platform_is_excluded_with_both_named():
    for name, file, line in [("old", "METADATA", "Requires-Python: <3"), ("win", "WHEEL", "")]:
        members = package_files(name, {"bot.py": PLAIN}, {name: "bot:Bot"})
        text = members[member := f"{name}-1.0.dist-info/{file}"]
        members[member] = f"{line}\n{text}" if line else text.replace("none-any", "none-win32")
        lay_out("class", {f"{name}.whl": zipped(members)})
    players = entered("class")
    assert "it needs Python <3, and this is 3." in players["old"].exclusion.message
    assert "it is built for py3-none-win32, and this is " in players["win"].exclusion.message


@pytest.mark.processes("players", reports=False)
def test_a_wheels_modules_are_imported_as_if_it_were_installed():
    files = {
        "pond-1.0.data/purelib/space/pond/__init__.py": f"import numpy\n{PLAIN}",
        "pond-1.0.data/purelib/space/pond/numpy.py": "1 / 0",
    }
    files[next(iter(files))] += "assert __name__ == 'space.pond' and open('given.txt')"
    Path("given.txt").touch()
    path = wheel("class", "pond", files, {"toad": "space.pond:Bot"})
    assert run({"package": path, "files": ["given.txt"]})[1].status["toad"] == "played"
