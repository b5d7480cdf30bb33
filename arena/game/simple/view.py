"""The strategy's end of a simple game."""

from marshal import loads
from pkgutil import resolve_name
from random import Random
from typing import Any

from arena.game.simple.base import SimpleGame
from arena.game.simple.chance import unpacked
from arena.game.simple.search_lines import follow
from arena.game.views import ATOMS, PlainObserver, PlainView, frozen

Search = tuple[str, list[str], bytes]
"""The key of the game's class, the attributes that hold its generator, and, if it has private
attributes, a pickle of them all."""
News = tuple[bytes, Search | None]
"""The bytes are two marshaled dicts: what the game shows, and what Arena adds to that."""
DEFINITIONS: dict[str, type[SimpleGame]] = {}
"""The games that this process has loaded. One from a notebook could not be imported by name."""


class View(PlainView):
    __slots__ = ("_source",)  # A slot, so that `vars(view)` has the data members alone.
    _source: tuple[News, Random | None]

    def __init__(self, news: News, rng: Random | None) -> None:
        members, added = loads(news[0])
        members |= added
        for name, value in members.items():
            if type(value) not in ATOMS:
                members[name] = frozen(value)
        _set(self, "__dict__", members)
        _set(self, "_source", (news, rng))

    def state(self) -> Any:
        """Return a new copy of the game at this position, which draws from the strategy's `rng`."""
        (shown, search), rng = self._source
        if search is None:
            raise ValueError(
                "this game does not have perfect information, so the view has no state(). "
                f"It has {', '.join(vars(self))}."
            )
        key, generators, pickled = search
        definition, rng = DEFINITIONS.get(key) or resolve_name(key), rng or Random()
        if pickled:
            return follow(unpacked(definition, pickled, rng))
        game = SimpleGame.__new__(definition, rng)
        vars(game).update(loads(shown)[0], **dict.fromkeys(generators, rng))
        return follow(game)

    def __reduce__(self) -> tuple[Any, ...]:
        return View, self._source

    def __repr__(self) -> str:
        return f"View({vars(self)})"


_set = object.__setattr__


class Observer(PlainObserver):
    _rng: Random | None = None

    def use_rng(self, rng: Random) -> None:
        self._rng = rng

    def observe(self, news: Any) -> View:
        self._view = view = View(news, self._rng)
        return view
