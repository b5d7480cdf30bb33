"""The record of a game that has been played."""

from dataclasses import dataclass, field, replace
from math import inf
from typing import Any, NamedTuple

from arena.game import Termination


class Timing(NamedTuple):
    """One player's time in one game. The total and the maximum are processor time."""

    moves: int
    total_seconds: float
    max_seconds: float
    wall_seconds: float | None = None
    """`None` in a store that was written without wall times."""
    slowest_ply: int | None = None
    """The number of the move that took `max_seconds`. Store format 1 has none."""


class SeatForfeit(NamedTuple):
    """One seat's forfeit in a game."""

    ply: int
    """How many moves had been made. The seat's later moves, if any, are a stand-in's."""
    seat: int
    termination: Termination
    detail: str


@dataclass(frozen=True)
class Record:
    """One game. Tuples with a value for each player are in seat order."""

    players: tuple[str, ...]
    scores: tuple[float, ...]
    termination: Termination
    """The first forfeit's kind, if there is one."""
    setup: Any = field(repr=False)
    moves: tuple[str, ...] = field(repr=False)
    timing: tuple[Timing, ...] = field(repr=False, compare=False)
    at_fault: int | None = None
    """The seat that forfeited first."""
    detail: str = ""
    """What each offender did."""
    round_number: int = 1
    game: int = 1
    forfeits: tuple[SeatForfeit, ...] = field(default=(), repr=False)
    """Sorted, and at most one for each seat. They fill in `at_fault` and `detail`."""
    time_left: tuple[tuple[float, ...], ...] = field(default=(), repr=False, compare=False)
    """Under a time bank, what each seat had left at the start of each of its turns."""

    def __post_init__(self) -> None:
        if self.forfeits and self.at_fault is None:
            object.__setattr__(self, "at_fault", self.forfeits[0].seat)
            object.__setattr__(self, "detail", "; ".join(each.detail for each in self.forfeits))

    def numbered(self, game: int, round_number: int) -> "Record":
        """Do as `dataclasses.replace` does, which takes a hundredth of a quick game's time."""
        copy = object.__new__(Record)
        vars(copy).update(vars(self), game=game, round_number=round_number)
        return copy

    def with_forfeits(self, forfeits: tuple[SeatForfeit, ...]) -> "Record":
        return replace(self, forfeits=forfeits, at_fault=None, detail="")

    @property
    def points(self) -> tuple[float, ...]:
        """The share of the others that each seat finished ahead of, with a tie as half.

        An offender finishes last, whatever its score.
        """
        standing = list(self.scores)
        for forfeit in self.forfeits:
            standing[forfeit.seat] = -inf
        ascending, others = sorted(standing), len(standing) - 1
        return tuple(
            (ascending.index(own) + (ascending.count(own) - 1) / 2) / others for own in standing
        )

    @property
    def result(self) -> float:
        """The first seat's points: with two seats, 1, 0.5 or 0."""
        return self.points[0]

    @property
    def winner(self) -> str | None:
        """The player who is first alone."""
        points = self.points
        return self.players[points.index(1)] if 1 in points else None

    def forfeit_of(self, seat: int) -> SeatForfeit | None:
        return next((forfeit for forfeit in self.forfeits if forfeit.seat == seat), None)

    def is_stand_in(self, seat: int, ply: int) -> bool:
        """Say whether a stand-in made the seat's move of this number, counted from 1."""
        return any(forfeit.seat == seat and forfeit.ply < ply for forfeit in self.forfeits)
