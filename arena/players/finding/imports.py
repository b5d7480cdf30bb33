"""The modules that Python code imports, read from its syntax."""

import ast
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import lru_cache
from importlib.machinery import BYTECODE_SUFFIXES, EXTENSION_SUFFIXES, ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

_SUFFIXES = [".py", *EXTENSION_SUFFIXES, *BYTECODE_SUFFIXES]
_SUBFOLDER = re.compile(r"\.?/?([\w-]{1,50}(/[\w-]{1,50}){0,9})/?")


class Imports(NamedTuple):
    modules: dict[str, Path]
    """The files and packages beside the code. One in a folder of `namespaces` has a dotted name."""
    namespaces: dict[str, Path]
    """The folders with no `__init__.py` that those are imported through."""
    others: set[str]
    """The top-level names that must come from somewhere else."""
    withheld: dict[str, Path]
    """The modules that it names, but may not have."""


def imports_beside(path: Path, is_withheld: Callable[[Path], bool] = lambda _: False) -> Imports:
    """Find the modules beside a file or package that it imports, directly or not.

    Only these become readable, and only these count as its code: a folder may hold many players.
    """
    found, roots = Imports({}, {}, set(), {}), [path.parent]
    queue = [(file, path.parent) for file in _python_files(path)]
    while queue:
        file, root = queue.pop()
        names, subfolders = _scan(file.read_bytes(), file.parent.relative_to(root).parts)
        added = (file.parent / name for name in subfolders)
        roots += [folder for folder in added if folder not in roots and folder.is_dir()]
        for dotted in names:
            top = dotted.partition(".")[0]
            if top in sys.stdlib_module_names or top == "arena":
                continue
            for root in roots:
                if module_at(root / top) or _is_namespace(root / top):
                    queue += [(new, root) for new in _add(found, dotted, root, is_withheld)]
                    break
            else:
                found.others.add(top)
    return found


def _add(
    found: Imports, dotted: str, place: Path, is_withheld: Callable[[Path], bool]
) -> list[Path]:
    """Follow a name down from a folder to a module. Return its Python files if it is new."""
    parts = dotted.split(".")
    for depth, part in enumerate(parts, 1):
        name, place = ".".join(parts[:depth]), place / part
        if name in found.modules:
            break
        if module := module_at(place):
            if is_withheld(module):
                found.withheld[name] = module
                break
            found.modules[name] = module
            return _python_files(module)
        if not place.is_dir():
            break
        found.namespaces[name] = place
    return []


def _is_namespace(place: Path) -> bool:
    """As in Python, an installed package comes before a folder with no `__init__.py`."""
    return place.is_dir() and not is_installed(place.name)


def files_used(package: Path, module: str) -> set[Path]:
    """Return a package's files that one of its modules imports, with their subpackages' data."""
    used: set[Path] = set()
    queue = [module]
    while queue:
        name = queue.pop()
        file = module_file(package.parent.joinpath(*name.split(".")))
        if file and file.is_relative_to(package) and file not in used:
            used.add(file)
            parents = file.parent.relative_to(package.parent).parts
            queue += _scan(file.read_bytes(), parents)[0]
            queue.append(name.rpartition(".")[0] or name)
    folders = {file.parent for file in used} - {package}
    return used | {f for folder in folders for f in folder.iterdir() if f.suffix != ".py"}


@lru_cache(256)  # Many players may have the same code.
def _scan(code: bytes, package: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """Return the modules that code may import, and the subfolders that it may add to the path."""
    nodes = list(ast.walk(parse(code) or ast.Pass()))
    paths = (node for node in nodes if isinstance(node, ast.Attribute) and node.attr == "path")
    uses_path = any(getattr(node.value, "id", "") == "sys" for node in paths)
    texts = (node.value for node in nodes if uses_path and isinstance(node, ast.Constant))
    named = (_SUBFOLDER.fullmatch(text) for text in texts if isinstance(text, str))
    return [*dict.fromkeys(_imported_names(nodes, package))], [found[1] for found in named if found]


def _imported_names(nodes: list[ast.AST], package: tuple[str, ...]) -> Iterator[str]:
    """Yield the absolute name of each module that code in this package may import."""
    for node in nodes:
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.level <= len(package):
            parent = package[: len(package) - node.level + 1] if node.level else ()
            module = ".".join([*parent, *filter(None, [node.module])])
            names = [module, *(f"{module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Call) and node.args and isinstance(node.args[0], ast.Constant):
            function = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
            if function in ("import_module", "__import__"):
                names = [str(node.args[0].value)]
        for name in names:
            if all(part.isidentifier() and len(part) < 200 for part in name.split(".")):
                yield name


def is_installed(name: str, other_than: Path | None = None) -> bool:
    """Say whether this environment has a top-level module of that name, other than a namespace."""
    origin = spec.origin if (spec := top_level_spec(name)) else None
    is_elsewhere = origin is not None and Path(origin).resolve().parent != other_than
    return name in sys.stdlib_module_names or is_elsewhere


def top_level_spec(name: str) -> ModuleSpec | None:
    """Find a module without importing it."""
    try:
        return find_spec(name)
    except ValueError:  # It is loaded, but from nowhere, as some compiled libraries' helpers are.
        return None


def parse(code: bytes) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def module_at(place: Path) -> Path | None:
    """Return the package or the file that a path with no suffix stands for."""
    if os.path.isfile(place / "__init__.py"):  # noqa: PTH113  # Any length is fine.
        return place
    files = (Path(f"{place}{suffix}") for suffix in _SUFFIXES)
    return next(filter(os.path.isfile, files), None)


def module_file(place: Path) -> Path | None:
    """Like `module_at`, but for a package it returns the `__init__.py`."""
    module = module_at(place)
    return module / "__init__.py" if module and module.is_dir() else module


def _python_files(path: Path) -> list[Path]:
    files = path.rglob("*.py") if path.is_dir() else [path]
    return [file for file in files if file.suffix == ".py" and file.is_file()]
