"""Reading a tournament file as TOML."""

import re
from pathlib import Path
from typing import Any

from arena.errors import InputError
from arena.toml_files import BACKSLASH, parse, read_text

_KEYS_WITH_PATHS = ("strategy", "package", "files", "command", "submissions", "main", "adapter")


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    document = parse(text)
    _check_paths(document.get("players"), text)
    return document


def _check_paths(players: object, text: str) -> None:
    r"""Catch "bots\new.py", which is valid TOML with a line break in it."""
    paths: list[object] = []
    for player in players if isinstance(players, list) else ():
        table = player if isinstance(player, dict) else {"strategy": player}
        for value in map(table.get, _KEYS_WITH_PATHS):
            paths += value if isinstance(value, list) else [value]
    for path in paths:
        if isinstance(path, str) and re.search("[\b\t\n\f\r]", path):
            typed = path.translate(
                {ord(c): f"\\{e}" for c, e in zip("\b\t\n\f\r", "btnfr", strict=True)}
            )
            if typed in text:
                line = text[: text.index(typed)].count("\n") + 1
                raise InputError(f"line {line}: {BACKSLASH}")
