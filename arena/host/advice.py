"""What to tell an author whose code failed only because it runs in a tournament."""

import errno
import os
from pathlib import Path
from traceback import walk_tb
from types import ModuleType

from arena.host.source import RESERVED_MODULES
from arena.text import describe_error

_FILES = (
    "A strategy may read only its own code and its files, and write only in tempfile.gettempdir(). "
    "Put data in your submission, or list it under files = [...] in the tournament file."
)
_PROGRAMS = "A strategy cannot start a process or a program. Use threads, or a library."
_NETWORK = "A strategy has no network. Put what it needs in your package or its files."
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


def on_refusal(error: BaseException) -> str:
    """Say what to do if the sandbox caused this error, or return `""`."""
    if isinstance(error, OSError) and error.errno == errno.EXDEV:
        advice = _RENAME
    elif isinstance(error, PermissionError) and error.errno == errno.EPERM:
        advice = _by_caller(error)
    else:
        message = describe_error(error)
        advice = next((advice for text, advice in _BY_MESSAGE.items() if text in message), "")
    return advice and f"The sandbox refused this. {advice}\n"


def _by_caller(error: BaseException) -> str:
    frames = [frame for frame, _ in walk_tb(error.__traceback__)]
    for frame in frames:
        if advice := _BY_MODULE.get(str(frame.f_globals.get("__name__")).partition(".")[0]):
            return advice
    names = frames[-1].f_code.co_names if frames else ()
    starts = any(name.startswith(("fork", "exec", "posix_spawn")) for name in names)
    return _PROGRAMS if starts else _OTHER


def on_failed_import(error: BaseException) -> str:
    """Say what to do if a module was not found, or was not the author's own. Else return `""`."""
    if isinstance(error, AttributeError) and isinstance(error.obj, ModuleType):
        module = error.obj.__name__
    elif isinstance(error, ImportError) and str(error.name).isidentifier():
        module = str(error.name)
    else:
        return ""
    folders = {Path(frame.f_code.co_filename).parent for frame, _ in walk_tb(error.__traceback__)}
    places = (folder / name for folder in folders for name in (f"{module}.py", module))
    own = next((p.name for p in places if p.is_absolute() and _is_authors(p)), "")
    if own and module in RESERVED_MODULES:
        return f"Python's own module {module} is imported in place of {own}. Rename your file.\n"
    if not isinstance(error, ModuleNotFoundError):
        return ""
    if own:
        return (
            f"Arena finds {own} only if an import statement names it. Add one, or list it "
            "under files = [...] in the tournament file.\n"
        )
    return (
        f"If {module} is yours, hand it in too. If it is a library, list it in requirements.txt, "
        "or among your package's dependencies.\n"
    )


def _is_authors(path: Path) -> bool:
    return os.path.exists(path) and not path.is_relative_to(Path(os.__file__).parent)  # noqa: PTH110
