"""Plain data as the protocol's data lines. Every move passes here, so the usual types go first."""

import re
from collections.abc import Mapping, Set
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import lru_cache
from typing import Any

_MAX_KEPT_LINES = 5000
_ESCAPES = {"\\": "\\", "\t": "t", "\n": "n", "\r": "r"}
_ESCAPED = str.maketrans({character: f"\\{letter}" for character, letter in _ESCAPES.items()})
_UNESCAPED = {letter: character for character, letter in _ESCAPES.items()}


def data_lines(table: Mapping[Any, Any], prefix: str = "") -> str:
    """Return the lines for a table's entries."""
    if set(map(type, table.values())) == {int}:
        return "".join(map(_integer_lines(prefix).__getitem__, table.items()))
    names = list(table)
    if _join_texts(names) is None:
        names = list(map(_key, names))
    lines = []
    for name, value in zip(names, table.values(), strict=True):
        if type(value) is list and (text := _join_texts(value)) is not None:
            lines.append(f"{prefix}{name}\t{text}\n")
        elif type(value) is int:
            lines.append(f"{prefix}{name}\t{value}\n")
        else:
            lines.append(_lines(prefix + name, value))
    return "".join(lines)


class _IntegerLines(dict[tuple[Any, int], str]):
    """The lines of one table of integers, by entry. Most entries are the same in the next view."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix

    def __missing__(self, entry: tuple[Any, int]) -> str:
        name, value = entry
        line = f"{self._prefix}{_key(name)}\t{value}\n"
        if type(name) is str and len(self) < _MAX_KEPT_LINES:
            self[entry] = line
        return line


_integer_lines = lru_cache(32)(_IntegerLines)


def _lines(name: str, value: Any) -> str:
    value = _plain(value)
    if isinstance(value, dict):
        return data_lines(value, f"{name}.")
    if not isinstance(value, list):
        return f"{name}\n" if value is None else f"{name}\t{_field(value)}\n"
    if (text := _join_texts(value)) is not None:
        return f"{name}\t{text}\n"
    items = list(map(_plain, value))
    if any(isinstance(item, list | dict) for item in items):
        return data_lines({str(place): item for place, item in enumerate(items)}, f"{name}.")
    return "\t".join([name, *map(_field, items)]) + "\n"


def _join_texts(items: list[Any]) -> str | None:
    """Join the items by tabs, if there are some, and all are text with nothing to escape."""
    try:
        text = "\t".join(items)
    except TypeError:
        return None
    has_escapes = "\\" in text or "\n" in text or "\r" in text or text.count("\t") >= len(items)
    return None if has_escapes else text


def _plain(value: Any) -> Any:
    """Return a list or a dict for the other containers that views commonly hold."""
    if type(value) in (str, int, list, dict):
        return value
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Enum):
        return _plain(value.value)
    if isinstance(value, Set):
        try:
            return sorted(value)
        except TypeError:
            return sorted(value, key=lambda item: _lines("", item))
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    return value.tolist() if hasattr(value, "tolist") else value


def _key(name: Any) -> str:
    return _field(str(name) if type(name) is tuple else _plain(name))


def _field(value: Any) -> str:
    if isinstance(value, str):
        return value.translate(_ESCAPED)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float):
        return str(value)
    if value is None:
        return ""
    raise TypeError(
        f"a program cannot be sent a value of type {type(value).__name__}. Give the game's "
        "observer a method describe(view) that returns plain data"
    )


def unescape(text: str) -> str:
    if "\\" not in text:
        return text
    return re.sub(r"\\(.)", lambda found: _UNESCAPED.get(found[1], found[0]), text)
