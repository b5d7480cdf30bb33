"""A game with perfect information: which attributes are shown, and what `view.state()` needs."""

import pickle
from collections.abc import Callable
from contextlib import suppress
from inspect import getattr_static
from typing import Any

from arena.game.simple.base import SimpleGame
from arena.game.simple.chance import Chance, packed, unpacked
from arena.game.simple.mistakes import mistake
from arena.game.simple.view import Search
from arena.game.views import is_plain
from arena.text import describe_error


class Attributes:
    """Sorts one game's attributes. Call `update` after a turn that adds one, or if any is private.

    A copy for search has the private attributes too, so chance must not decide those.
    """

    def __init__(self, game: SimpleGame, key: str, rng: Chance) -> None:
        self._game, self._key, self._rng = game, key, rng
        self.names: set[str] = set()
        self.private: list[str] = []
        self.unshown: list[str] = []
        """The private ones, and those that hold the generator."""
        self.search: Search = key, [], b""

    def update(self, method: str, twin: Callable[[], SimpleGame | None] | None) -> None:
        """If chance drew in `method`, `twin` returns the game as other draws would have left it."""
        own, definition = vars(self._game), type(self._game)
        if "state" in own:
            text = "self.state would hide view.state(). Give the attribute another name."
            raise mistake(definition, method, text)
        generators = [name for name, value in own.items() if value is self._rng]
        self.private = [name for name in own if name[0] == "_" and name not in generators]
        self.names, self.unshown = set(own), [*generators, *self.private]
        if twin and self.private:
            self._refuse_hidden_chance(method, twin())
        try:
            self.search = self._key, generators, packed(self._game) if self.private else b""
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            text = (
                f"an attribute cannot be copied for view.state(): {describe_error(error)}. Keep "
                "only data in the attributes, and no functions or open files."
            )
            raise mistake(definition, method, text) from None

    def after_other_draws(self, move: Any) -> SimpleGame | None:
        """Make the last move again from the position before it, if that was kept."""
        if not (before := self.search[2]):
            return None
        twin = unpacked(type(self._game), before, Chance(f"twin {self._rng.draws}"))
        twin.play(move)
        return twin

    def _refuse_hidden_chance(self, method: str, twin: SimpleGame | None) -> None:
        own, definition = vars(self._game), type(self._game)
        for name in self.private:
            if twin is None:
                text = f"self.{name} first appears in play. Give it a value in __init__ too."
                raise mistake(definition, method, text)
            if name not in vars(twin) or not _are_alike(own[name], vars(twin)[name]):
                text = (
                    f"chance decides the private attribute self.{name}, and view.state() would "
                    f"give it away. If the players may know it, make it plain data, and call it "
                    f"self.{name.lstrip('_')}. "
                    "If it lies in the future, such as a shuffled deck, keep rng and draw when "
                    "the time comes. If it is a secret, write view(seat) in place of "
                    "perfect_information."
                )
                raise mistake(definition, method, text)


def class_attributes(definition: type[SimpleGame]) -> list[str]:
    """Name the public properties, and the attributes that start with a value from the class."""
    names = [] if definition.simultaneous else ["to_move"]
    for name in dir(definition):
        if not (name.startswith("_") or name.isupper() or hasattr(SimpleGame, name)):
            value = getattr_static(definition, name)
            if isinstance(value, property) or is_plain(value):
                names.append(name)
    if "state" in names:
        raise mistake(definition, "state", "state would hide view.state(). Give it another name.")
    return names


def _are_alike(one: Any, other: Any) -> bool:
    """NumPy's arrays and objects with no `__eq__` are compared by their pickles."""
    with suppress(ValueError):
        if one == other:
            return True
    return pickle.dumps(one) == pickle.dumps(other)
