"""The kinds of value in a tournament file. Each reader raises `ValueError` with what it wants."""

import os
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from math import isfinite
from numbers import Integral, Real
from typing import Any

from arena.sandbox import interpreter
from arena.text import CONTROL, FORMULA_STARTS, suggest
from arena.toml_files import A_MOMENT

Reader = Callable[[Any], Any]
LONGEST_NAME = 200
_MOST_OPENING_MOVES = 1000
_MAX_DIGITS = 4300  # Python refuses to turn a longer integer into text.


class Unquotable(ValueError):
    """The message must not repeat the value, which may be a secret."""


def number(value: Any) -> float:
    if isinstance(value, Real | str) and not isinstance(value, bool):
        with suppress(ValueError, OverflowError):
            if isfinite(result := float(value)):
                return result
    raise ValueError("must be a number")


def whole(value: Any) -> int:
    if isinstance(value, Integral) and not isinstance(value, bool):
        return int(value)
    # "1.000" is a thousand in much of the world.
    if not (isinstance(value, str) and re.search(r"\.\d{3}\s*$", value)):
        with suppress(ValueError):
            if (result := number(value)).is_integer():
                return int(result)
    raise ValueError("must be a whole number")


def count(most: int, least: int = 1) -> Reader:
    def read(value: Any) -> int:
        with suppress(ValueError):
            if least <= (result := whole(value)) <= most:
                return result
        raise ValueError(f"must be a whole number from {least} to the limit of {most:,}")

    return read


def seconds(value: Any) -> float:
    with suppress(ValueError):
        if 0 < (result := number(value)) <= 1_000_000:
            return result
    raise ValueError("must be a number of seconds above 0, up to the limit of 1,000,000")


def seconds_or_zero(value: Any) -> float:
    with suppress(ValueError):
        return seconds(value) if number(value) else 0.0
    raise ValueError("must be a number of seconds from 0 to the limit of 1,000,000")


def flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("must be true or false")
    return value


def text(value: Any) -> str:
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(value, str):
        raise ValueError("must be text in quotes")
    if not value.strip():
        raise ValueError("must have some text in it")
    if CONTROL.search(value):
        raise ValueError("must have no control characters")
    return value.strip()


def texts(value: Any) -> tuple[str, ...]:
    return tuple(map(text, value if isinstance(value, list | tuple) else [value]))


def variables(value: Any) -> tuple[str, ...]:
    names = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(name, str) and name.strip().isidentifier() for name in names):
        raise Unquotable('must list only the names of variables, as in ["MODEL_KEY"]')
    names = tuple(dict.fromkeys(map(str.strip, names)))
    if own := [name for name in names if name in interpreter.environment("")]:
        raise Unquotable(f"cannot have {own[0]}, which Arena sets itself")
    return names


def title(value: Any) -> str:
    # A name decides its player's deals, so both Unicode spellings of an accent must agree.
    if len(result := unicodedata.normalize("NFC", text(value))) > LONGEST_NAME:
        raise ValueError(f"must be within the limit of {LONGEST_NAME} characters")
    return result


def name(value: Any) -> str:
    if (result := title(value)).startswith(FORMULA_STARTS):
        raise ValueError("must start with none of = + - @, which spreadsheets take for a formula")
    return result


def seed(value: Any) -> str:
    with suppress(ValueError):
        return text(value) if isinstance(value, str) else str(whole(value))
    raise ValueError("must be a whole number or text")


def moment(value: Any) -> datetime:
    """The time zone is required, since a server's own is often not the class's."""
    with suppress(ValueError):
        result = value if isinstance(value, datetime) else datetime.fromisoformat(text(value))
        if result.tzinfo:
            return result
    raise ValueError("must have a date, a time and an offset from UTC, as in " + A_MOMENT)


def openings(value: Any) -> int | str:
    """Read a number of moves, or a book's path."""
    with suppress(ValueError):
        if isinstance(value, os.PathLike) or re.search(r"[^\d\s.+-]", text(value)):
            return text(value)
    with suppress(ValueError):
        return int(count(_MOST_OPENING_MOVES, least=0)(value))
    raise ValueError(
        f'must be a number of moves from 0 to {_MOST_OPENING_MOVES:,}, or a file such as "book.txt"'
    )


def one_of(choices: Sequence[str]) -> Reader:
    def read(value: Any) -> str:
        if (result := text(value).lower()) not in choices:
            wanted = f"must be {', '.join(choices[:-1])} or {choices[-1]}"
            raise ValueError(wanted, suggest(result, choices))
        return result

    return read


def params(value: Any) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise ValueError("must be a table, as in { threshold = 0.4 }")
    result: dict[str, Any] = _plain(value)
    return result


def like(default: object) -> Reader:
    """Return the reader for a game's setting with this default."""
    readers: dict[type, Reader] = {bool: flag, int: whole, float: number, str: text}
    return readers.get(type(default), _plain)


def _plain(value: Any) -> Any:
    """Return it as it will be stored, so that a resumed run gives a strategy the same."""
    if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str | os.PathLike):
        return str(value)
    if isinstance(value, Integral) and abs(int(value)) >= 10**_MAX_DIGITS:
        raise ValueError(f"must hold no number beyond the limit of {_MAX_DIGITS:,} digits")
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    raise ValueError(
        "must hold only text, numbers, true, false, lists and tables; put a date in quotes"
    )
