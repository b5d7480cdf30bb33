"""A one-line summary of an installed strategy, read from its syntax and never by importing it."""

import ast
from contextlib import suppress
from pathlib import Path

from arena.players import installed
from arena.players.imports import parse
from arena.text import first_sentence

_MOST_IMPORTS = 5


def summary(strategy: installed.Strategy) -> str:
    """Return the start of the class's docstring, or nothing if it has none or is not found."""
    module, _, name = strategy.target.partition(":")
    with suppress(OSError, KeyError):
        top = module.partition(".")[0]
        root = Path(installed.locate([top])[top]).parent
        for _ in range(_MOST_IMPORTS):  # A package often imports its class from one of its modules.
            place = root.joinpath(*module.split("."))
            file = place / "__init__.py" if place.is_dir() else place.with_suffix(".py")
            tree = parse(file.read_bytes())
            package = module if place.is_dir() else module.rpartition(".")[0]
            found = _definition(tree, name, package) if tree else None
            if not isinstance(found, tuple):
                return first_sentence(ast.get_docstring(found)) if found else ""
            module, name = found
    return ""


def _definition(tree: ast.Module, name: str, package: str) -> ast.ClassDef | tuple[str, str] | None:
    """Return the class of that name, or the module and the name that it is imported from."""
    for node in reversed(tree.body):
        if isinstance(node, ast.ClassDef) and node.name == name:
            return node
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                if (alias.asname or alias.name) == name:
                    parent = package.rsplit(".", node.level - 1)[0] if node.level else ""
                    return ".".join(filter(None, [parent, node.module])), alias.name
    return None
