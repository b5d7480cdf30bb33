"""The modules that Python code imports, read from its syntax."""

import ast
import sys
import warnings
from collections.abc import Iterator
from importlib.machinery import BYTECODE_SUFFIXES, EXTENSION_SUFFIXES
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

_SUFFIXES = [".py", *EXTENSION_SUFFIXES, *BYTECODE_SUFFIXES]


class Imports(NamedTuple):
    modules: dict[str, Path]
    """The files and packages beside the code. One in a folder of `namespaces` has a dotted name."""
    namespaces: dict[str, Path]
    """The folders with no `__init__.py` that those are imported through."""
    others: set[str]
    """The top-level names that must come from somewhere else."""


def imports_beside(path: Path) -> Imports:
    """Find the modules beside a file or package that it imports, directly or not.

    Only these become readable, and only these count as its code: a folder may hold many players.
    """
    found = Imports({}, {}, set())
    queue = _python_files(path)
    while queue:
        for dotted in imported_names(queue.pop(), path.parent):
            top, *rest = dotted.split(".")
            if top in sys.stdlib_module_names or top == "arena":
                continue
            name, place = top, path.parent / top
            while name not in found.modules:
                if module := _module_at(place):
                    found.modules[name] = module
                    queue += _python_files(module)
                    break
                # As in Python, an installed package comes before a folder with no __init__.py.
                if not place.is_dir() or (name == top and is_installed(top)):
                    found.others.update([top] if name == top else [])
                    break
                found.namespaces[name] = place
                if not rest:
                    break
                name, place = f"{name}.{rest[0]}", place / rest.pop(0)
    return found


def files_used(package: Path, module: str) -> set[Path]:
    """Return a package's files that one of its modules imports, with their subpackages' data."""
    used: set[Path] = set()
    queue = [module]
    while queue:
        name = queue.pop()
        place = _module_at(package.parent.joinpath(*name.split(".")))
        file = place / "__init__.py" if place and place.is_dir() else place
        if file and file.is_relative_to(package) and file not in used:
            used.add(file)
            queue += [name.rpartition(".")[0] or name, *imported_names(file, package.parent)]
    folders = {file.parent for file in used} - {package}
    return used | {f for folder in folders for f in folder.iterdir() if f.suffix != ".py"}


def imported_names(file: Path, root: Path) -> Iterator[str]:
    """Yield the absolute name of each module that a file under `root` may import."""
    package = file.parent.relative_to(root).parts
    for node in ast.walk(parse(file) or ast.Pass()):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.level <= len(package):
            parent = package[: len(package) - node.level + 1] if node.level else ()
            module = ".".join([*parent, *filter(None, [node.module])])
            names = [module, *(f"{module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Call) and node.args and isinstance(node.args[0], ast.Constant):
            function = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
            names = [str(node.args[0].value)] if function in ("import_module", "__import__") else []
        for name in names:
            if all(part.isidentifier() and len(part) < 200 for part in name.split(".")):
                yield name


def is_installed(name: str) -> bool:
    """Say whether this environment has a top-level module of that name, other than a namespace."""
    if name in sys.stdlib_module_names or name == "__main__":
        return True
    spec = find_spec(name)
    return bool(spec and spec.origin)


def parse(path: Path) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(path.read_bytes())
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _module_at(place: Path) -> Path | None:
    """Return the package or the file that a path with no suffix stands for."""
    if (place / "__init__.py").is_file():
        return place
    files = (place.with_name(place.name + suffix) for suffix in _SUFFIXES)
    return next((file for file in files if file.is_file()), None)


def _python_files(path: Path) -> list[Path]:
    files = path.rglob("*.py") if path.is_dir() else [path]
    return [file for file in files if file.suffix == ".py" and file.is_file()]
