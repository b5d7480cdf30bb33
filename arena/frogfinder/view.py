"""What one player knows."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from arena.frogfinder.drawing import Canvas
from arena.frogfinder.moves import (
    COLORS,
    GUESSES,
    SHOTS,
    Color,
    Event,
    Move,
    Played,
    Square,
    SquareLike,
    as_square,
    board,
    event,
)
from arena.frogfinder.rules import Rules
from arena.game.pictures import as_text

if TYPE_CHECKING:
    from arena.frogfinder.state import State

# The rules, a seat, its frogs, and a log that only grows: all of a game's views share these.
Knowledge: TypeAlias = tuple[Rules, int, frozenset[Square], list[Played]]
T = TypeVar("T")


def _cached(member: Callable[["View"], T]) -> Callable[["View"], T]:
    """Compute a member on first use. Unlike a `cached_property`, it cannot be assigned to."""

    @wraps(member)
    def get(view: "View") -> T:
        if member not in view._cached:
            view._cached[member] = member(view)
        value: T = view._cached[member]
        return value

    return get


class View:
    """A player's view of the game. It is read-only, and stays as it is when the game goes on.

    One is made for every move, so most members are computed on first use.
    """

    __slots__ = (
        "_cached",
        "_frogs",
        "_open",
        "_plies",
        "_rules",
        "_scores",
        "_seat",
        "_shared_log",
    )

    def __init__(
        self, known: Knowledge, open_squares: tuple[Square, ...], scores: Sequence[int]
    ) -> None:
        self._rules, self._seat, self._frogs, self._shared_log = known
        self._plies = len(self._shared_log)
        self._open = open_squares
        self._scores = scores
        self._cached: dict[object, Any] = {}

    @property
    def open_squares(self) -> tuple[Square, ...]:
        """The squares that I may shoot or guess, sorted."""
        return self._open

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def color(self) -> Color:
        return COLORS[self._seat]

    @property
    def my_frogs(self) -> frozenset[Square]:
        """All my frogs, revealed or not."""
        return self._frogs

    @property
    def my_score(self) -> int:
        return self._scores[self._seat]

    @property
    def opponent_score(self) -> int:
        return self._scores[1 - self._seat]

    @property
    @_cached
    def my_revealed(self) -> frozenset[Square]:
        """My frogs that have been guessed or shot."""
        return self._squares_with("hit", "found") & self.my_frogs

    @property
    @_cached
    def enemy_revealed(self) -> frozenset[Square]:
        """The enemy's frogs that have been guessed or shot."""
        return self._squares_with("hit", "found") - self.my_frogs

    @property
    @_cached
    def missed(self) -> frozenset[Square]:
        """Squares that either player guessed wrong, and so are empty."""
        return self._squares_with("miss")

    @property
    def frogs_to_find(self) -> int:
        """How many enemy frogs are still hidden."""
        return self.rules.frogs - len(self.enemy_revealed)

    @property
    @_cached
    def counts(self) -> Mapping[Square, int]:
        """The number on each numbered square."""
        return MappingProxyType({move.square: n for move, n in self._log if isinstance(n, int)})

    @property
    @_cached
    def legal_moves(self) -> tuple[Move, ...]:
        """Every shot, then every guess. There are none once the game is over."""
        if (
            self._plies >= self.rules.max_moves
            or not self.frogs_to_find
            or self.my_revealed == self.my_frogs
        ):
            return ()
        squares = self.open_squares
        return (*map(SHOTS.__getitem__, squares), *map(GUESSES.__getitem__, squares))

    @property
    @_cached
    def history(self) -> tuple[Event, ...]:
        """Every move so far, oldest first."""
        seat = self._seat
        return tuple([event(ply & 1 == seat, played) for ply, played in enumerate(self._log)])

    def neighbors(self, square: SquareLike) -> tuple[Square, ...]:
        """Return the up to eight squares around `square`."""
        try:
            return board(self.rules.size)[square if type(square) is Square else as_square(square)]
        except KeyError:
            raise ValueError(f"{as_square(square)} is off the board") from None

    def assume(self, hidden_frogs: Iterable[SquareLike]) -> "State":
        """Return the state in which the enemy's hidden frogs are on these squares.

        Raises `ValueError` if they contradict this view.
        """
        from arena.frogfinder.state import State  # It imports this module.

        hidden = [as_square(frog) for frog in hidden_frogs]
        if len(hidden) != self.frogs_to_find:
            raise ValueError(f"{self.frogs_to_find} enemy frogs are hidden, not {len(hidden)}")
        for square in hidden:
            if square in self.missed or square not in self.open_squares:
                raise ValueError(f"no enemy frog can be hidden on {square}")
        enemy = self.enemy_revealed.union(hidden)
        if len(enemy) != self.rules.frogs:
            raise ValueError("two frogs are on one square")
        frogs = enemy | self.my_frogs
        for square, count in self.counts.items():
            if (assumed := len(frogs.intersection(self.neighbors(square)))) != count:
                raise ValueError(f"{square} shows {count}, but these frogs would make it {assumed}")

        red, blue = (self.my_frogs, enemy) if self.color == "red" else (enemy, self.my_frogs)
        state = State(red, blue, self.rules)
        for move, _ in self._log:
            state.apply(move)
        return state

    @property
    def _log(self) -> list[Played]:
        return self._shared_log[: self._plies]

    def _squares_with(self, *results: str) -> frozenset[Square]:
        return frozenset([move.square for move, result in self._log if result in results])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and self.__reduce__() == other.__reduce__()

    def __hash__(self) -> int:
        return hash((self._rules, self._seat, self._frogs, self.history))

    def __reduce__(self) -> tuple[Any, ...]:
        known = self._rules, self._seat, self._frogs, self._log
        return View, (known, self.open_squares, tuple(self._scores))

    def __repr__(self) -> str:
        canvas = Canvas(self.rules.size, {self._seat: dict.fromkeys(self.my_frogs, self._seat)})
        return (
            f"{self.color}'s view: {self.my_score} to {self.opponent_score}, "
            f"{self.frogs_to_find} to find\n{as_text(canvas.picture(self._seat, self._log))}"
        )
