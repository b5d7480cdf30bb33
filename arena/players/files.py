"""Strategies in single files, read as syntax and never run."""

import ast
import hashlib
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from pathlib import Path

from arena.errors import InputError
from arena.text import suggest


def split(strategy: str) -> tuple[str, str] | None:
    """Return the path and class of `file.py[:Class]`, or `None` if it is not of that form."""
    found = re.fullmatch(r"(.+\.py)(?::(.*))?", strategy)
    return (found[1], found[2] or "") if found else None


def must_exist(home: Path, relative: str) -> Path:
    """Return the absolute form of a path that is relative to `home`."""
    path = home / Path(relative).expanduser()
    if path.exists():
        return path.resolve()
    if "\\" in relative:
        raise InputError(f'"{relative}" does not exist. Write paths with / in place of \\.')
    beside = [other.name for other in path.parent.glob("*")]
    near = [
        str(Path(relative).with_name(name)) for name in get_close_matches(path.name, beside, n=1)
    ]
    raise InputError(
        f'"{relative}" does not exist. {suggest(relative, near) if near else ""}'.strip()
    )


def strategy_class(path: Path, wanted: str) -> str:
    """Return the name of the class to play, or `""` to let loading it explain what is wrong."""
    tree = _parse(path)
    if tree is None:
        return wanted
    classes = [node for node in tree.body if isinstance(node, ast.ClassDef)]
    if wanted:
        text = path.read_text(errors="replace")
        if "import *" not in text and not re.search(rf"\b{re.escape(wanted)}\b", text):
            hint = suggest(wanted, [node.name for node in classes])
            raise InputError(f'{path.name} has no class "{wanted}". {hint}')
        return wanted

    strategies: list[str] = []
    for node in classes:
        inherits = any(ast.unparse(base) in strategies for base in node.bases)
        if inherits or any(getattr(member, "name", "") == "choose_move" for member in node.body):
            strategies.append(node.name)
    if len(strategies) > 1:
        choices = " or ".join(f'"{path.name}:{name}"' for name in strategies)
        raise InputError(f"{path.name} defines several strategies. Write {choices}.")
    # A lone class may inherit the method from another file, or have misspelled it.
    return strategies[0] if strategies else classes[0].name if len(classes) == 1 else ""


def siblings(path: Path) -> dict[str, Path]:
    """Map the modules beside a file or package that it imports, directly or not, to their paths.

    Only these become readable, and only these count as its code: a folder may hold many players.
    """
    found: dict[str, Path] = {}
    queue = [*path.rglob("*.py")] if path.is_dir() else [path]
    while queue:
        for name in set(_imports(queue.pop())) - {*found, *sys.stdlib_module_names, "arena"}:
            if (path.parent / name / "__init__.py").is_file():
                found[name] = path.parent / name
                queue += found[name].rglob("*.py")
            elif (path.parent / f"{name}.py").is_file():
                found[name] = path.parent / f"{name}.py"
                queue.append(found[name])
    return found


def contents(path: Path) -> list[Path]:
    """Return a file, or the files in a folder, without Python's caches."""
    if not path.is_dir():
        return [path]
    files = (file for file in path.rglob("*") if file.is_file())
    return sorted(file for file in files if "__pycache__" not in file.relative_to(path).parts)


def digest(paths: Iterable[Path]) -> str:
    """Hash these files and folders by content, wherever they are."""
    total = hashlib.sha256()
    for path in paths:
        for file in contents(path):
            with file.open("rb") as stream:
                total.update(bytes(file.relative_to(path)) + b"\0")
                total.update(hashlib.file_digest(stream, "sha256").digest())
    return total.hexdigest()


def _imports(path: Path) -> Iterator[str]:
    for node in ast.walk(_parse(path) or ast.Pass()):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def _parse(path: Path) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(path.read_bytes())
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
