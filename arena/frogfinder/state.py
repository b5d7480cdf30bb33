"""The true state of a game: the one place that knows the rules of play."""

from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from arena.frogfinder.moves import COLORS, Color, Move, Played, Square, SquareLike, as_square, board
from arena.frogfinder.rules import Rules
from arena.frogfinder.view import View
from arena.game import IllegalMove, Termination

_STANDARD = Rules()


class Scores(NamedTuple):
    """Red's and blue's scores. A color works as an index: `scores[view.color]`."""

    red: int
    blue: int

    def __getitem__(self, key: Any) -> Any:
        return tuple.__getitem__(self, COLORS.index(Color(key)) if isinstance(key, str) else key)


class State:
    """A game with these frogs, for search and for tests. The referee plays by the same code."""

    __slots__ = (
        "_closed",
        "_counts",
        "_end",
        "_frogs",
        "_hidden",
        "_log",
        "_owners",
        "_points",
        "rules",
    )

    def __init__(
        self, red: Iterable[SquareLike], blue: Iterable[SquareLike], rules: Rules = _STANDARD
    ) -> None:
        self.rules = rules
        self._counts = _no_frogs(rules.size).copy()
        """The number that each square of the board would show."""
        self._owners: dict[Square, int] = {}
        self._frogs = (self._place(0, red), self._place(1, blue))
        neighbors = board(rules.size)
        for frog in self._owners:
            for neighbor in neighbors[frog]:
                self._counts[neighbor] += 1
        self._hidden = [rules.frogs, rules.frogs]
        self._points = [0, 0]
        self._closed: set[Square] = set()
        self._log: list[Played] = []
        self._end: Termination | None = None

    def _place(self, seat: int, frogs: Iterable[SquareLike]) -> frozenset[Square]:
        squares = [frog if type(frog) is Square else as_square(frog) for frog in frogs]
        if len(squares) != self.rules.frogs:
            raise ValueError(
                f"{COLORS[seat]} needs {self.rules.frogs} frogs, not {len(squares)}; "
                "for another number, pass rules=Rules(frogs=...)"
            )
        for square in squares:
            if square not in self._counts:
                raise ValueError(f"{COLORS[seat]}'s frog on {square} is off the board")
            if square in self._owners:
                raise ValueError(f"two frogs are on {square}")
            self._owners[square] = seat
        return frozenset(squares)

    @property
    def to_move(self) -> Color:
        return COLORS[len(self._log) & 1]

    @property
    def scores(self) -> Scores:
        return Scores(*self._points)

    @property
    def is_over(self) -> bool:
        return self._end is not None

    def apply(self, move: Move | str) -> None:
        """Make a move for the player whose turn it is, or raise `IllegalMove`."""
        self._play(Move.parse(move) if isinstance(move, str) else move)

    def _play(self, move: Move) -> int | str:
        """Make a move, and return its result: the number that it showed, or else its outcome."""
        action, square = move
        result: int | str | None = self._counts.get(square)
        if result is None or square in self._closed or self._end:
            raise self._illegal(move)
        if square in self._owners:
            result = self._reveal(move)
        elif action == "shoot":
            self._closed.add(square)
        elif action == "guess":
            self._points[len(self._log) & 1] -= self.rules.miss_penalty
            result = "miss"
        else:
            raise self._illegal(move)
        self._log.append((move, result))
        if len(self._log) >= self.rules.max_moves and not self._end:
            self._end = Termination.MOVE_LIMIT
        return result

    def _reveal(self, move: Move) -> str:
        rules, points = self.rules, self._points
        mover, owner = len(self._log) & 1, self._owners[move.square]
        if owner == mover or move.action not in ("shoot", "guess"):
            raise self._illegal(move)
        if move.action == "shoot":
            points[mover] -= rules.hit_penalty
            points[owner] += rules.hit_penalty
        else:
            points[mover] += rules.guess_reward
        self._closed.add(move.square)
        self._hidden[owner] -= 1
        if not self._hidden[owner]:
            points[mover] += rules.finish_bonus + rules.survivor_bonus * self._hidden[mover]
            self._end = Termination.FINISHED
        return "hit" if move.action == "shoot" else "found"

    def _illegal(self, move: Move) -> IllegalMove:
        return IllegalMove(f"{move}: {self._why_illegal(move)}")

    def _why_illegal(self, move: Move) -> str:
        if self._end:
            return "the game is over"
        if move.action not in ("shoot", "guess"):
            return "the action is neither shoot nor guess"
        if move.square not in self._counts:
            return "the square is off the board"
        if move.square not in self._closed:
            return "the square holds the player's own frog"
        if move.square in self._owners:
            return "the square holds a revealed frog"
        return "the square already shows a number"

    def copy(self) -> "State":
        """Return a state that goes on independently of this one."""
        twin = State.__new__(State)
        twin.rules, twin._counts, twin._end = self.rules, self._counts, self._end
        twin._frogs, twin._owners = self._frogs, self._owners
        twin._hidden, twin._points = self._hidden.copy(), self._points.copy()
        twin._closed, twin._log = self._closed.copy(), self._log.copy()
        return twin

    __copy__ = copy

    def view(self, color: Color | str) -> View:
        """Return what the player of that color knows."""
        seat = COLORS.index(Color(color))
        frogs = self._frogs[seat]
        taken = self._closed | frogs
        open_squares = tuple([square for square in self._counts if square not in taken])
        return View((self.rules, seat, frogs, self._log), open_squares, tuple(self._points))


@cache
def _no_frogs(size: int) -> dict[Square, int]:
    return dict.fromkeys(board(size), 0)


def position(
    red: Iterable[SquareLike],
    blue: Iterable[SquareLike],
    moves: Iterable[Move | str] = (),
    rules: Rules = _STANDARD,
) -> View:
    """Set up a position for a unit test, and return the view of the player who is to move.

    Args:
        red: The squares of red's frogs.
        blue: The squares of blue's frogs.
        moves: The moves so far, starting with red's.
        rules: The settings, if they are not the standard ones.

    >>> position(["A1"], ["C3"], ["shoot B2", "shoot D4"], Rules(size=4, frogs=1)).counts[(1, 1)]
    2
    """
    state = State(red, blue, rules)
    for move in moves:
        state.apply(move)
    return state.view(state.to_move)
