"""The class that a simple game's author subclasses."""

from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from random import Random
from typing import TYPE_CHECKING, Any, Literal, Self

from arena.game.protocol import ORDINALS, Teams
from arena.game.views import ATOMS


class SimpleGame:
    """One game in progress. A subclass defines these methods:

    - `__init__(self, rng, **rules)` starts a game. Its keyword defaults are the `[rules]`.
    - `legal_moves()` returns plain values. The game is over when there are none.
    - `play(move)` makes one of those moves, and sets `to_move`.
    - `scores()` returns each seat's score now.
    - `view(seat)` returns a dict of what that seat may know. Leave it out if the class sets
      `perfect_information = True`.
    - `picture(seat)` is optional, and returns a `Picture` or text.
    """

    __slots__ = ("__dict__", "_arena_line", "_arena_rng")  # So they are not the game's attributes.
    _arena_rng: Random | None
    _arena_line: tuple[Any, ...] | None
    """In a copy for search, the moves since `view.state()`."""

    to_move: int = 0
    perfect_information: bool = False
    """Whether every public attribute is shown, and a strategy gets a copy of the game."""
    simultaneous: bool = False
    """If true, it is `legal_moves(seat)`, and `play` gets a dict of the moves by seat."""
    seats: int | Sequence[str] = ORDINALS[:2]
    rank_by: Literal["wins", "score"] = "wins"
    zero_sum: bool = False
    teams: Teams = ()
    openings: int | str = 0
    colors: Sequence[str] = ()
    max_moves: int | None = None
    """After this many moves, or simultaneous turns, the game ends with the scores as they are."""

    if TYPE_CHECKING:  # Their arguments depend on `simultaneous`.
        legal_moves: Callable[..., Iterable[Any]]
        play: Callable[..., object]
        scores: Callable[..., Sequence[float]]

    def __new__(cls, rng: Random | None = None, *_: Any, **__: Any) -> Self:
        game = super().__new__(cls)
        game._arena_rng, game._arena_line = rng, None
        return game

    def __init__(self, rng: Random | None = None) -> None:
        """Start a game. Take all chance from `rng`, now or later."""

    def copy(self) -> Self:
        """Return a deep copy. It shares the generator, so that copies do not all roll alike."""
        rng = getattr(self, "_arena_rng", None)  # A quick clone may have skipped `__new__`.
        twin = SimpleGame.__new__(type(self), rng)
        twin._arena_line = getattr(self, "_arena_line", None)
        memo = {id(self): twin, id(rng): rng}
        vars(twin).update({name: _copied(value, memo) for name, value in vars(self).items()})
        return twin


def _copied(value: Any, memo: dict[int, Any]) -> Any:
    """Do as `deepcopy` does, which is several times slower for a board."""
    if type(value) in ATOMS:
        return value
    if type(value) is not list or id(value) in memo:
        return deepcopy(value, memo)
    copy = memo[id(value)] = value[:]
    if not ATOMS.issuperset(map(type, value)):
        copy[:] = [_copied(item, memo) for item in value]
    return copy
