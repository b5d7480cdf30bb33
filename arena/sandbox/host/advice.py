"""What to tell an author whose code failed only because it runs in a tournament."""

import errno
import os
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path, PureWindowsPath
from traceback import walk_tb
from types import ModuleType

from arena.sandbox.host.source import RESERVED_MODULES
from arena.text import describe_error

_FILES = (
    "A strategy may read only its own code and its files, and write only in tempfile.gettempdir(). "
    "Put data in your submission, or list it under files = [...] in the tournament file."
)
_PROGRAMS = "A strategy cannot start a process or a program. Use threads, or a library."
_NETWORK = (
    "A strategy has no network. Put what it needs in your package or its files. In your own "
    "tournament file, its [[players]] table can have network = true."
)
_RENAME = "This kernel's sandbox cannot rename a file into another folder. Use shutil.move."
_OTHER = (
    "A strategy cannot make links, change other files' modes, its own limits or its priority, "
    "signal other processes or look up users. Leave that call out."
)
_BY_MODULE = {
    **dict.fromkeys(["subprocess", "multiprocessing", "pty"], _PROGRAMS),
    **dict.fromkeys(["socket", "http", "urllib"], _NETWORK),
}
# For the errors that carry no number.
_BY_MESSAGE = {
    "Permission denied": _FILES,
    "system error number 13": _FILES,
    "unable to open database file": _FILES,
    "readonly database": _FILES,
    "gaierror": _NETWORK,
    "Operation not permitted": _OTHER,
    "not allowed to raise maximum limit": _OTHER,
    "getpwuid()": _OTHER,
}
# How the libraries whose errors have no `filename` say that a file is missing.
_MISSING_FILE = (
    r"^(?:FileNotFound|OS)Error: (.+) not found\.$",  # NumPy
    r"NO_SUCHFILE : Load model from (.+?) failed",  # ONNX Runtime
    r"name = '(.+?)', errno = 2,",  # h5py
    r"The provided filename (.+) does not exist",  # TorchScript
    r"""^FileNotFoundError: .*No such file or directory: ["']?([^"']+)""",
)
_FROM_THE_CODE = "Start the path from Path(__file__).parent."


def on_refusal(error: BaseException) -> str:
    """Say what to do if the sandbox caused this error, or return `""`."""
    if isinstance(error, OSError) and error.errno == errno.EXDEV:
        advice = _RENAME
    elif isinstance(error, PermissionError) and error.errno == errno.EPERM:
        advice = _by_caller(error)
    else:
        message = describe_error(error)
        advice = next((advice for text, advice in _BY_MESSAGE.items() if text in message), "")
    return f"The sandbox refused this. {advice}\n" if advice else ""


def _by_caller(error: BaseException) -> str:
    frames = [frame for frame, _ in walk_tb(error.__traceback__)]
    for frame in frames:
        if advice := _BY_MODULE.get(str(frame.f_globals.get("__name__")).partition(".")[0]):
            return advice
    names = frames[-1].f_code.co_names if frames else ()
    starts = any(name.startswith(("fork", "exec", "posix_spawn")) for name in names)
    return _PROGRAMS if starts else _OTHER


def on_missing_file(chain: Sequence[BaseException]) -> str:
    """Say why a file was not found, given an error and those that led to it. Else return `""`."""
    for error in chain:
        if not (path := _missing_path(error)):
            continue
        if cause := _mistake_in(path, _own_folders(error)):
            return cause
        # An earlier error may have been handled, so only a sure mistake counts there.
        if error is chain[0] and not Path(path).is_absolute():
            return (
                "A relative path starts from the submission's folder, or else the tournament "
                f"file's. {_FROM_THE_CODE}"
            )
    return ""


def _missing_path(error: BaseException) -> str:
    if isinstance(error, FileNotFoundError) and error.filename is not None:
        is_program = _by_caller(error) is _PROGRAMS
        return "" if is_program else os.fsdecode(error.filename)
    message = describe_error(error)
    return next((found[1] for text in _MISSING_FILE if (found := re.search(text, message))), "")


def _mistake_in(path: str, folders: Sequence[Path]) -> str:
    wanted, temporary = Path(path.replace("\\", "/")), Path(os.environ.get("TMPDIR", "/tmp"))
    is_absolute = wanted.root or PureWindowsPath(path).drive or path.startswith(("~/", "~\\"))
    if inside := [folder for folder in folders if wanted.is_relative_to(folder)]:
        folders, wanted = [max(inside)], wanted.relative_to(max(inside))  # The innermost.
    elif wanted.is_relative_to(temporary):
        return ""
    elif is_absolute:
        return f"That absolute path is not on this machine. {_FROM_THE_CODE}"
    meant = _in_any_case(folders, wanted.parts)  # It is quoted, so that a public page hides it.
    if "\\" in path and os.sep == "/":
        return f'A backslash in a path works only on Windows. Write "{meant or wanted}".'
    if meant and meant != wanted.as_posix():
        return f'Upper and lower case matter in file names here. The file is "{meant}".'
    return ""


def on_wrong_module(error: BaseException) -> str:
    """Say why an import missed the author's own module, or return `""`."""
    if not (module := _failed_module(error)):
        return ""
    folders, top = _own_folders(error), module.partition(".")[0]
    if top in RESERVED_MODULES and (own := _own_module(top, folders)):
        owner = "Python" if top in sys.stdlib_module_names else "Arena"
        kind = "file" if own.endswith(".py") else "folder"
        return f"{owner}'s own module {top} is imported in place of {own}. Rename your {kind}."
    *packages, name = module.split(".")
    if found := re.match(r"ImportError: cannot import name '(\w+)'", describe_error(error)):
        packages, name = [*packages, name], found[1]
    elif not isinstance(error, ModuleNotFoundError):
        return ""
    for parts in ([*packages, f"{name}.py"], [*packages, name]):
        if (meant := _in_any_case(folders, parts)) and meant != "/".join(parts):
            return f"Upper and lower case matter in an import. You have the module '{meant}'."
    return ""


def on_missing_module(error: BaseException) -> str:
    """Say how to supply a module that was not found, or return `""`."""
    if not (isinstance(error, ModuleNotFoundError) and (module := str(error.name)).isidentifier()):
        return ""
    if own := _own_module(module, _own_folders(error)):
        return (
            f"Arena finds {own} only if an import statement names it. Add one, or list it "
            "under files = [...] in the tournament file.\n"
        )
    return (
        f"If {module} is yours, hand it in too. If it is a library, list it in requirements.txt, "
        "or among your package's dependencies.\n"
    )


def _failed_module(error: BaseException) -> str | None:
    if isinstance(error, AttributeError) and isinstance(error.obj, ModuleType):
        return error.obj.__name__
    return error.name if isinstance(error, ImportError) else None


def _own_folders(error: BaseException) -> list[Path]:
    """Return where the author's files may be, with the working directory first."""
    running = [
        Path(frame.f_code.co_filename).parent
        for frame, _ in walk_tb(error.__traceback__)
        if str(frame.f_globals.get("__name__")).partition(".")[0] not in RESERVED_MODULES
    ]
    return [
        folder
        for folder in dict.fromkeys([Path.cwd(), *running, *map(Path, sys.path)])
        if folder.is_absolute()
        and not folder.is_relative_to(Path(os.__file__).parent)
        and not {"site-packages", "dist-packages"} & {*folder.parts}
    ]


def _own_module(name: str, folders: Iterable[Path]) -> str:
    for folder in folders:
        if os.path.exists(folder / f"{name}.py"):  # noqa: PTH110
            return f"{name}.py"
        # The sandbox may refuse to list a folder, which may then have code in it.
        files = _listed(folder / name)
        is_folder = os.path.isdir(folder / name)  # noqa: PTH112
        if is_folder and (not files or any(file.endswith(".py") for file in files)):
            return name
    return ""


def _in_any_case(folders: Iterable[Path], parts: Sequence[str]) -> str:
    """Return a path as the first folder that has it spells it, or `""`."""
    for folder in folders:
        found = Path()
        for part in parts:
            if not os.path.exists(folder / found / part):  # noqa: PTH110
                alike = [n for n in _listed(folder / found) if n.casefold() == part.casefold()]
                if not alike:
                    break
                part = min(alike)
            found /= part
        else:
            return found.as_posix()
    return ""


def _listed(folder: Path) -> list[str]:
    try:
        return [path.name for path in folder.iterdir()]
    except OSError:
        return []
