"""Plain data, and the view and the observer of a game that defines neither."""

from collections.abc import Mapping
from contextlib import suppress
from types import MappingProxyType
from typing import Any

from arena.game.protocol import IllegalMove

ATOMS = frozenset({type(None), bool, int, float, str})
"""The types of plain data that hold no other value."""


class PlainView:
    """A read-only view whose attributes are the keys of the news."""

    legal_moves: tuple[Any, ...]

    def __init__(self, news: Mapping[str, Any]) -> None:
        vars(self).update({key: frozen(value) for key, value in news.items()})

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a view is read-only")

    def __repr__(self) -> str:
        return f"PlainView({vars(self)})"


class PlainObserver:
    """The observer for a game whose news is the whole view: a dict with `legal_moves`."""

    _view: PlainView | None = None

    def observe(self, news: Any) -> PlainView:
        self._view = PlainView(news)
        return self._view

    def spell(self, move: object) -> str:
        if type(move) is int or isinstance(move, str):
            return str(move)
        value = frozen(move.tolist() if hasattr(move, "tolist") else move)
        if hasattr(value, "__index__") and not isinstance(value, bool):
            return str(value)
        legal = self._view.legal_moves if self._view else ()
        with suppress(ValueError):
            if type(found := legal[legal.index(value)]) is type(value):  # True equals 1.
                return spelling(found)
        raise not_a_move(move, "one of view.legal_moves")


def not_a_move(answer: object, expected: str) -> IllegalMove:
    """Return the error for a strategy's answer that has the wrong type."""
    parts = answer if isinstance(answer, tuple) else [answer]
    is_simple = all(part is None or isinstance(part, str | float | int) for part in parts)
    what = repr(answer)[:60] if is_simple else f"a value of type {type(answer).__name__}"
    return IllegalMove(f"{what} is not a move; return {expected}")


def spelling(move: Any) -> str:
    """Return the text of a plain move. It is `str(move)`, with a list written as a tuple."""
    return str(move if type(move) in ATOMS else _with_tuples(move))


def _with_tuples(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return tuple(map(_with_tuples, value))
    if isinstance(value, dict | MappingProxyType):
        return {key: _with_tuples(item) for key, item in value.items()}
    return value


def frozen(value: Any) -> Any:
    """Return a read-only copy of plain data."""
    if type(value) in ATOMS:
        return value
    if isinstance(value, list | tuple):
        return tuple(value if ATOMS.issuperset(map(type, value)) else map(frozen, value))
    if isinstance(value, dict):
        return MappingProxyType({key: frozen(item) for key, item in value.items()})
    return value


def is_plain(value: Any) -> bool:
    kind = type(value)
    if kind is list or kind is tuple:
        return ATOMS.issuperset(map(type, value)) or all(map(is_plain, value))
    if kind is dict:
        return is_plain([*value, *value.values()])
    return kind in ATOMS


def odd_type(value: Any) -> type:
    """Return the type of the first part of a value that is not plain data."""
    if type(value) not in (list, tuple, dict):
        return type(value)
    parts = [*value, *value.values()] if type(value) is dict else value
    return odd_type(next(part for part in parts if not is_plain(part)))
