"""Strategies in single files, read as syntax and never run."""

import ast
import os
import re
import sys
from difflib import get_close_matches
from pathlib import Path

from arena.errors import InputError
from arena.players.imports import parse
from arena.text import one_line, suggest


def split(strategy: str) -> tuple[str, str] | None:
    """Return the path and class of `file.py[:Class]`, or `None` if it is not of that form."""
    found = re.fullmatch(r"(.+\.py)(?::(.*))?", strategy)
    return (found[1], found[2] or "") if found else None


def must_exist(home: Path, relative: str) -> Path:
    """Return the absolute form of a path that is relative to `home`."""
    path = home / os.path.expanduser(relative)  # noqa: PTH111  # Path's raises for "~nobody".
    try:
        if path.is_file() or path.is_dir():
            return path.resolve()
        if path.exists():  # Reading a pipe or a device may never end.
            raise InputError(f'"{relative}" is neither a file nor a folder.')
    except OSError as error:
        raise InputError(f'"{one_line(relative)}" cannot be read: {error.strerror}.') from None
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
    """Return the name of the class to play, or `""` if only loading the file can tell."""
    tree = parse(path.read_bytes())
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
    if not strategies:
        strategies = [classes[0].name] if len(classes) == 1 else _likely_strategies(tree, classes)
    return strategies[0] if len(strategies) == 1 else ""


def _likely_strategies(tree: ast.Module, classes: list[ast.ClassDef]) -> list[str]:
    """Name the classes that assign `choose_move`, or else those that inherit from another file."""

    def assigns_it(node: ast.AST) -> bool:
        target = getattr(node, "attr", None) or getattr(node, "id", None)
        return target == "choose_move" and isinstance(getattr(node, "ctx", None), ast.Store)

    if assigning := [c.name for c in classes if any(map(assigns_it, ast.walk(c)))]:
        return assigning
    imported = {
        alias.asname or alias.name.partition(".")[0]
        for node in tree.body
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
        if (getattr(node, "module", None) or alias.name).partition(".")[0]
        not in sys.stdlib_module_names
    }
    return [
        node.name
        for node in classes
        if any(ast.unparse(base).partition(".")[0] in imported for base in node.bases)
    ]
