"""The view and the observer of a game that defines neither."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from arena.game.protocol import IllegalMove


class PlainView:
    """A read-only view whose attributes are the keys of the news."""

    legal_moves: tuple[Any, ...]

    def __init__(self, news: Mapping[str, Any]) -> None:
        vars(self).update({key: _frozen(value) for key, value in news.items()})

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a view is read-only")

    def __repr__(self) -> str:
        return f"PlainView({vars(self)})"


class PlainObserver:
    """The observer for a game whose news is the whole view: a dict with `legal_moves`."""

    def observe(self, news: Mapping[str, Any]) -> PlainView:
        return PlainView(news)

    def spell(self, move: object) -> str:
        if isinstance(move, str) or (hasattr(move, "__index__") and not isinstance(move, bool)):
            return str(move)
        raise not_a_move(move, "one of view.legal_moves")


def not_a_move(answer: object, expected: str) -> IllegalMove:
    """Return the error for a strategy's answer that has the wrong type."""
    simple = answer is None or isinstance(answer, str | float | bool)
    what = repr(answer)[:60] if simple else f"a value of type {type(answer).__name__}"
    return IllegalMove(f"{what} is not a move; return {expected}")


def _frozen(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return tuple(map(_frozen, value))
    if isinstance(value, dict):
        return MappingProxyType({key: _frozen(item) for key, item in value.items()})
    return value
