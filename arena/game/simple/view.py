"""The strategy's end of a simple game."""

from collections.abc import Mapping
from pkgutil import resolve_name
from random import Random
from typing import Any

from arena.game.simple.base import SimpleGame
from arena.game.simple.chance import unpacked
from arena.game.views import PlainObserver, PlainView

Position = tuple[str, bytes]
"""The key of a game's class in `DEFINITIONS`, and its packed attributes."""
DEFINITIONS: dict[str, type[SimpleGame]] = {}
"""The games that this process has loaded. One from a notebook could not be imported by name."""


class View(PlainView):
    # Slots, so that `vars(view)` has the data members alone.
    __slots__ = ("_search",)
    _search: tuple[Position | None, Random | None]

    def __init__(
        self, members: Mapping[str, Any], position: Position | None, rng: Random | None
    ) -> None:
        super().__init__(members)
        object.__setattr__(self, "_search", (position, rng))

    def state(self) -> Any:
        """Return a new copy of the game at this position, which draws from the strategy's `rng`."""
        position, rng = self._search
        if position is None:
            raise ValueError(
                "this game does not have perfect information, so the view has no state(). "
                f"It has {', '.join(vars(self))}."
            )
        key, attributes = position
        return unpacked(DEFINITIONS.get(key) or resolve_name(key), attributes, rng or Random())

    def __reduce__(self) -> tuple[Any, ...]:
        return View, (dict(vars(self)), *self._search)

    def __repr__(self) -> str:
        return f"View({vars(self)})"


class Observer(PlainObserver):
    _rng: Random | None = None

    def use_rng(self, rng: Random) -> None:
        self._rng = rng

    def observe(self, news: Any) -> View:
        members, position = news
        self._view = View(members, position, self._rng)
        return self._view
