"""What a submission asks to have installed. Only names and versions on the index are taken.

Most lists are written by a tool, and describe the author's whole environment. So a line that means
nothing on this machine is skipped or changed, with a note for the author.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from arena import toml_files
from arena.errors import InputError
from arena.players.files.archives import InvalidSubmission
from arena.text import listed, one_line

_SCRIPT_START = re.compile(r"(?m)^# /// script[ \t]*\n")
_SCRIPT_BLOCK = re.compile(r"(?m)((?:#(?: .*)?\n)*)# ///[ \t]*$")
_HEADER_BYTES = 100_000
_MAX_REQUIREMENTS = 500
_NAMES_IN_A_NOTE = 5

_HASH = re.compile(r" --hash[= ]\S+")
_OPTION = re.compile(r"(?!-e|--editable)(--[\w-]+|-\w)|@EXPLICIT")
_PATH_OR_URL = re.compile(
    r"(?i)^(-e|--editable|\.)|^[^;]*[/\\@]|\.(whl|zip|tar|gz|tgz|bz2|xz) ?($|[;[])"
)
_NAME_OF_A_PATH = re.compile(r"^([\w.-]+)(?:\[[^]]*\])? ?@|[#&]egg=([\w.-]+)")
# conda, Poetry and Apple's Python leave these paths on packages that they took from the index.
_BUILD_PATH = re.compile(r"_\d{10,}/work(/|$)|/pypoetry/(Cache/)?artifacts/|///AppleInternal/")
_CONDA_LINE = re.compile(r"([\w.-]+)=(\d[\w.!+]*)(?:=(\S+))?")
_CONDA_PYTHON_BUILD = re.compile(r"(^|_|\d)py")
_LOCAL_VERSION = re.compile(r"^([^;=]+== ?[\w.!]+)\+[\w.]+")

# Arena supplies these. On an index, a package of such a name would be a stranger's.
_SUPPLIED = frozenset(
    {"frog-arena", "arena", "arena-strategies", "python", *sys.stdlib_module_names}
)
_ONLY_ON = {
    "win32": r"(py|pypi)win32(-ctypes)?|pywinpty|winpty|windows-curses|winrt-.+|winsdk|winshell"
    r"|win32-?setctime|win-inet-pton|win-unicode-console|wincertstore|wmi|comtypes|pywinauto"
    r"|pyreadline3?|twisted-iocpsupport|tensorflow-intel|.+-directml(-plugin)?|triton-windows",
    "darwin": r"appnope|appscript|applaunchservices|pyobjc(-.+)?|(tensorflow|jax|mlx)-metal",
    "linux": r"nvidia-.+-cu\d+|triton",
}
# These come with conda or with a Linux distribution. The index lacks them, or has a namesake.
_PART_OF_A_DISTRIBUTION = re.compile(
    r"(ana)?conda(-.+)?|(lib)?mamba(py)?|menuinst|navigator-updater|clyent|pycosat"
    r"|ruamel-yaml-conda|mkl-(fft|random|service)|cpython|python-gil|icu|libboost.*|libopencv"
    r"|pkg-resources|python-apt|distro-info|dbus-python|pygobject|command-not-found|ubuntu-.+"
    r"|unattended-upgrades|ufw|systemd-python|cloud-init"
)
_NAMES_ON_THE_INDEX = {
    "brotli-python": "brotli",
    "matplotlib-base": "matplotlib",
    "msgpack-python": "msgpack",
    "numpy-base": "numpy",
    "opencv": "opencv-python-headless",
    "py-opencv": "opencv-python-headless",
    "py-xgboost": "xgboost",
    "pyqt": "pyqt5",
    "pytables": "tables",
    "python-fastjsonschema": "fastjsonschema",
    "python-flatbuffers": "flatbuffers",
    "python-graphviz": "graphviz",
    "python-tzdata": "tzdata",
    "pytorch": "torch",
    "pytorch-cpu": "torch",
    "pytorch-gpu": "torch",
    "seaborn-base": "seaborn",
    "tensorflow-base": "tensorflow",
}


class Requirements(NamedTuple):
    lines: list[str]
    """What to install from the index, in standard form."""
    notes: list[str]
    """Sentences for the author, on what was skipped or changed."""


class _Note(Enum):
    ELSEWHERE = (
        "Arena installs nothing from a path or a URL, so it skipped {}. Code that your strategy "
        "needs from there must be among your files."
    )
    OWN = "Arena skipped {} among the requirements, since code of that name is in your files."
    OPTION = "Options among the requirements have no effect, so Arena skipped {}."
    OTHER_SYSTEM = "Arena skipped the requirements that are for another operating system: {}."
    DISTRIBUTION = "Arena skipped the requirements that are part of conda or of your system: {}."
    BUILD_PATH = (
        "The requirements give a build folder and no version for {}, so Arena takes the newest "
        "that fits from the package index."
    )
    CONDA = "The requirements are in conda's form, so Arena takes {} from the package index."
    LOCAL_VERSION = 'Arena left out the "+" part of the version of {}, which the index lacks.'
    HASH = "Arena does not check the hashes in the requirements, which are given for {}."


class _Line(NamedTuple):
    """What becomes of one line."""

    name: str
    """Its package, if it names one. A note never quotes a path or a URL, which may be private."""
    requirement: str = ""
    note: _Note | None = None


def requirements_of(main: Path, folders: Iterable[Path]) -> Requirements:
    """Read the main file's PEP 723 header, and the nearest list in these folders."""
    folders = list(folders)
    nearest = next(filter(None, map(_listed_in, folders)), [])
    lines = [_read(place, text) for place, text in [*_in_header(main), *nearest]]
    lines = [line for line in lines if line.name not in _SUPPLIED]
    lines = list(_without_own(lines, {name for f in folders for name in _own_packages(f)}))
    wanted = {line.requirement for line in lines} - {""}
    if len(wanted) > _MAX_REQUIREMENTS:
        raise InvalidSubmission(f"it has more than {_MAX_REQUIREMENTS} requirements")
    return Requirements(sorted(wanted), _notes(lines))


def project_table(folder: Path) -> dict[str, Any]:
    """Return `[project]` of the folder's pyproject.toml, if there is one."""
    return _table(_pyproject(folder), "project")


def _pyproject(folder: Path) -> dict[str, Any]:
    file = folder / "pyproject.toml"
    return _parsed(file.name, _text(file)) if file.is_file() else {}


def _table(document: dict[str, Any], *keys: str) -> dict[str, Any]:
    for key in keys:
        inner = document.get(key)
        document = inner if isinstance(inner, dict) else {}
    return document


def _listed_in(folder: Path) -> list[tuple[str, str]]:
    if (file := folder / "requirements.txt").is_file():
        return list(_in_list(file))
    document = _pyproject(folder)
    return list(_in_table("pyproject.toml", _table(document, "project"), document))


def _in_list(file: Path) -> Iterator[tuple[str, str]]:
    """Yield the lines without comments. As for pip, a backslash joins a line to the next."""
    parts: list[str] = []
    for number, line in enumerate([*_text(file).split("\n"), ""], 1):
        parts.append(re.sub(r"(^|\s)#.*", "", line).strip())
        # A backslash with no space before it ends a folder's name on Windows.
        if not re.search(r"(^|\s)\\$", parts[-1]):
            if text := " ".join(part.removesuffix("\\") for part in parts).strip():
                yield f"line {number - len(parts) + 1} of {file.name}", text
            parts = []


def _in_header(main: Path) -> Iterator[tuple[str, str]]:
    with main.open(encoding="utf-8-sig", errors="replace") as stream:
        text = stream.read(_HEADER_BYTES)
    if (start := _SCRIPT_START.search(text)) and (found := _SCRIPT_BLOCK.match(text, start.end())):
        place = f'the header of "{main.name}"'
        document = _parsed(place, re.sub(r"(?m)^# ?", "", found[1]))
        yield from _in_table(place, document, document)


def _in_table(
    place: str, table: dict[str, Any], document: dict[str, Any]
) -> Iterator[tuple[str, str]]:
    lines = table.get("dependencies", [])
    if not (isinstance(lines, list) and all(isinstance(line, str) for line in lines)):
        raise InvalidSubmission(f'{place} must give a list, as in dependencies = ["numpy"]')
    yield from ((place, line) for line in lines)
    # `uv add` lists a local package by its bare name, and puts its path in this table.
    for name, sources in _table(document, "tool", "uv", "sources").items():
        for source in sources if isinstance(sources, list) else [sources]:
            if isinstance(source, dict) and "index" not in source:
                yield place, f"{name} @ elsewhere"


def _read(place: str, text: str) -> _Line:
    text, hashes = _HASH.subn("", " ".join(text.split()))
    if option := _OPTION.match(text):
        return _Line(option[0], note=_Note.OPTION)
    if conda := _CONDA_LINE.fullmatch(text):
        return _from_conda(place, *conda.groups())
    if text.startswith("./frog_arena-"):  # As in a kit, which a student may hand in whole.
        return _Line("frog-arena")
    if _PATH_OR_URL.search(text):
        if not (named := _NAME_OF_A_PATH.search(text)):
            where = place if place.startswith("line") else f"a line of {place}"
            return _Line(where, note=_Note.ELSEWHERE)
        if named[1] and _BUILD_PATH.search(text):
            return _from_index(place, named[1], _Note.BUILD_PATH)
        return _Line(canonicalize_name(named[1] or named[2]), note=_Note.ELSEWHERE)
    if _LOCAL_VERSION.match(text):
        return _from_index(place, _LOCAL_VERSION.sub(r"\1", text), _Note.LOCAL_VERSION)
    return _from_index(place, text, _Note.HASH if hashes else None)


def _from_conda(place: str, package: str, version: str, build: str | None) -> _Line:
    """Read `name=version=build`, as `conda list --export` writes it."""
    name: str = canonicalize_name(package)
    if build in ("dev_0", "<develop>"):
        return _Line(name, note=_Note.ELSEWHERE)
    if name.startswith("-") or (build and not _CONDA_PYTHON_BUILD.search(build)):
        return _Line(package, note=_Note.DISTRIBUTION)
    if build != "pypi_0":
        name = _NAMES_ON_THE_INDEX.get(name, name)
    release = version.partition("+")[0]
    if re.fullmatch(r"[\d.]+", release):  # To conda, 1.26 means any version that starts so.
        release += ".*"
    return _from_index(place, f"{name}=={release}", _Note.CONDA)


def _from_index(place: str, text: str, note: _Note | None) -> _Line:
    try:
        requirement = Requirement(text)
    except (InvalidRequirement, RecursionError):
        requirement = None
    if not requirement or requirement.url or not str(requirement).isprintable():
        raise InvalidSubmission(
            f'{place} has "{one_line(text, 80)}". A requirement is a name on the package index, '
            "as in numpy>=2"
        )
    name = canonicalize_name(requirement.name)
    if _PART_OF_A_DISTRIBUTION.fullmatch(name):
        return _Line(name, note=_Note.DISTRIBUTION)
    if any(
        re.fullmatch(names, name) for system, names in _ONLY_ON.items() if system != sys.platform
    ):
        return _Line(name, note=_Note.OTHER_SYSTEM)
    return _Line(name, str(requirement), note)


def _own_packages(folder: Path) -> Iterator[str]:
    """Yield the names that the author's code in this folder may have been installed under."""
    if (folder / "__init__.py").is_file():
        return
    with suppress(InvalidSubmission):  # Beside a requirements.txt, the file need not be sound.
        yield str(project_table(folder).get("name", ""))
    for top in (folder, folder / "src"):
        yield from (path.stem for path in [*top.glob("*.py"), *top.glob("*.egg-info")])
        yield from (path.parent.name for path in top.glob("*/__init__.py"))


def _without_own(lines: Sequence[_Line], own: Iterable[str]) -> Iterator[_Line]:
    """Skip the author's own packages. On the index, those names would belong to strangers."""
    notes: dict[str, _Note] = {canonicalize_name(name): _Note.OWN for name in own}
    notes |= {line.name: line.note for line in lines if line.note is _Note.ELSEWHERE}
    for line in lines:
        yield _Line(line.name, note=notes[line.name]) if line.name in notes else line


def _notes(lines: Iterable[_Line]) -> list[str]:
    """Return one note for each kind of change, with its first few names."""
    names: dict[_Note | None, dict[str, None]] = defaultdict(dict)
    for line in lines:
        names[line.note][one_line(line.name, 60)] = None  # In order, and each once.
    used = (note for note in _Note if names[note])
    return [note.value.format(listed([*names[note]], _NAMES_IN_A_NOTE)) for note in used]


def _text(file: Path) -> str:
    try:
        return toml_files.read_text(file)
    except InputError as error:
        raise InvalidSubmission(f"{file.name}: {error}") from None


def _parsed(place: str, text: str) -> dict[str, Any]:
    try:
        return toml_files.parse(text)
    except InputError as error:
        raise InvalidSubmission(f"{place}: {error}") from None
