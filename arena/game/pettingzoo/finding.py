"""Finding and importing an environment's module.

A saved run names its module, and the run may come from anyone. So the module is located and read
first, and it is imported only if it is on the import path and defines an environment.
"""

import os
import pkgutil
import symtable
import sys
import warnings
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from arena.game.places import last_frame_in, place
from arena.text import describe_error, suggest

CLASSIC = "pettingzoo.classic."
_STORE = "games.sqlite"
_HOW_TO_INSTALL = "Install it as a package, or name its folder in PYTHONPATH."


def classic_names() -> list[str]:
    spec = find_spec("pettingzoo")
    folders = [f"{folder}/classic" for folder in (spec and spec.submodule_search_locations) or ()]
    names = (module.name for module in pkgutil.iter_modules(folders))
    return [name for name in names if name.rpartition("_v")[2].isdigit()]


def imported(name: str) -> ModuleType:
    """Import a classic game or any other module, or raise `ValueError` with the reason."""
    path = CLASSIC + name if name in classic_names() else name
    _require_environment(path)
    try:
        with warnings.catch_warnings(action="ignore"):
            import_module("pettingzoo")  # It turns off pygame's banner, so it must be first.
            return import_module(path)
    except (Exception, SystemExit) as error:
        raise ValueError(f"{failure(path, error)}.") from None


def failure(module: str, error: BaseException) -> str:
    """Describe an exception from an environment's code, with no full stop."""
    if isinstance(error, ImportError) and module.startswith(CLASSIC):
        missing = error.name or "another package"
        return f'it needs {missing}. Install the extra: pip install ".[pettingzoo]"'
    frame = last_frame_in(module, error)
    where = f" ({place(frame.filename, frame.lineno)})" if frame else ""
    return f"the environment failed with {describe_error(error).removesuffix('.')}{where}"


def _require_environment(path: str) -> None:
    if not (specs := _located(path)):
        raise ValueError(
            f'"{path}" is neither a classic game nor an installed module. {_hint(path)}'
        )
    module = specs[-1]
    if not module.has_location or not _defines_environment(Path(str(module.origin))):
        raise ValueError(f"the module {path} has no function env() or parallel_env().")
    # Above the import path's own folder, a store says nothing about where the module came from.
    depth = len(specs) + bool(module.submodule_search_locations)
    if any((folder / _STORE).exists() for folder in Path(str(module.origin)).parents[:depth]):
        raise ValueError(
            f"{path} is in a run's folder, and Arena imports no code from there. If you trust it, "
            "move it to a folder of its own."
        )


def _hint(path: str) -> str:
    package, _, name = path.rpartition(".")
    if os.path.isfile(f"{path}.py"):  # noqa: PTH113  # Any length is fine.
        return f"The current folder is not on Python's import path. {_HOW_TO_INSTALL}"
    if specs := _located(package):
        modules = pkgutil.iter_modules(list(specs[-1].submodule_search_locations or ()))
        return suggest(name, [module.name for module in modules])
    nearest = suggest(name, classic_names())
    return nearest if nearest.endswith("?") and not package else _HOW_TO_INSTALL


def _located(path: str) -> list[ModuleSpec]:
    """Find a module and its packages, outermost first. `find_spec` would import the packages."""
    top, *parts = path.split(".")
    is_program = "__main__" in (top, *parts)
    if not top.isidentifier() or top in sys.stdlib_module_names or is_program:
        return []
    try:
        specs = [find_spec(top)]
    except ValueError:  # It is loaded, but from nowhere.
        return []
    for part in parts:
        folders = list((specs[-1] and specs[-1].submodule_search_locations) or ())
        # Python's own list for a namespace package needs the parent imported, so go by the part.
        specs.append(PathFinder.find_spec(part, folders))
    found = [spec for spec in specs if spec]
    return found if len(found) == len(specs) else []


def _defines_environment(file: Path) -> bool:
    try:
        text = file.read_text("utf-8-sig", errors="replace")
        with warnings.catch_warnings(action="ignore"):
            names = symtable.symtable(text, file.name, "exec").get_identifiers()
    except (SyntaxError, ValueError):
        return file.suffix == ".py"  # Importing it will name the line, and run none of it.
    return "env" in names or "parallel_env" in names or "import *" in text
