"""The record of a game that has been played."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from math import fsum, inf
from typing import Any, NamedTuple

from arena.game import Termination
from arena.game.protocol import Teams
from arena.referee.notes import Note


class Timing(NamedTuple):
    """One player's time in one game, with any move that failed.

    The total and the maximum are processor time, but in the maximum, a move that timed out counts
    with its sleeping and blocking.
    """

    moves: int
    total_seconds: float
    max_seconds: float
    wall_seconds: float | None = None
    """`None` in a store that was written without wall times."""
    slowest_ply: int | None = None
    """The number of the move that took `max_seconds`. Store version 1 has none."""
    waited_seconds: float | None = None
    """How long its moves waited for a processor. Store versions 1 and 2 have none."""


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
    round_number: int = 1
    game: int = 1
    forfeits: tuple[SeatForfeit, ...] = ()
    """Sorted, and at most one for each seat."""
    time_left: tuple[tuple[float, ...], ...] = field(default=(), repr=False, compare=False)
    """Under a time bank, what each seat had left at the start of each of its turns."""
    opening: int = field(default=0, repr=False)
    """How many of the first moves the referee made."""
    pair: int | None = field(default=None, repr=False)
    """In a paired run, the number that these players' two games on one deal share."""
    teams: Teams = field(default=(), repr=False)
    """The seats that won or lost together, if any did."""
    seat_notes: tuple[Mapping[int, Note], ...] = field(default=(), repr=False, compare=False)
    """If anyone made notes, each seat's by the number of the move. They are as private as a log."""

    def numbered(self, game: int, round_number: int, **more: int | None) -> "Record":
        """Do as `dataclasses.replace` does, which takes a hundredth of a quick game's time."""
        copy = object.__new__(Record)
        vars(copy).update(vars(self), game=game, round_number=round_number, **more)
        return copy

    @property
    def notes(self) -> dict[int, Note]:
        """All the players' notes, by the number of the move."""
        return dict(sorted(item for own in self.seat_notes for item in own.items()))

    def with_notes_of(self, players: Container[str | None]) -> "Record":
        """Leave out the other players' notes."""
        if not self.seat_notes:
            return self
        seats = zip(self.players, self.seat_notes, strict=True)
        kept = tuple(own if name in players else {} for name, own in seats)
        return replace(self, seat_notes=kept if any(kept) else ())

    @property
    def detail(self) -> str:
        """What each offender did."""
        return "; ".join([forfeit.detail for forfeit in self.forfeits])

    @property
    def points(self) -> tuple[float, ...]:
        """The share of its opponents that each seat finished ahead of, with a tie as half.

        An offender finishes last, whatever its score.
        """
        if self.teams:
            return self._team_points()
        standing = list(self.scores)
        for forfeit in self.forfeits:
            standing[forfeit.seat] = -inf
        ascending, others = sorted(standing), len(standing) - 1
        return tuple(
            (ascending.index(own) + (ascending.count(own) - 1) / 2) / others for own in standing
        )

    def _team_points(self) -> tuple[float, ...]:
        """Partners stand by their mean score. An offender does not take its partners with it."""
        standing = [-inf] * len(self.players)
        for team in self.teams:
            sound = [seat for seat in team if not self.forfeit_of(seat)]
            for seat in sound:
                standing[seat] = fsum(self.scores[each] for each in sound) / len(sound)
        points = []
        for seat, own in enumerate(standing):
            others = [s for n, s in enumerate(standing) if self.team_of(n) != self.team_of(seat)]
            points.append(sum((own > other) + (own == other) / 2 for other in others) / len(others))
        return tuple(points)

    def team_of(self, seat: int) -> int | None:
        return next((number for number, team in enumerate(self.teams) if seat in team), None)

    @property
    def result(self) -> float:
        """The first seat's points: with two seats, 1, 0.5 or 0."""
        return self.points[0]

    @property
    def winner(self) -> str | None:
        """The player who is first alone, or the first of the partners who are."""
        points = self.points
        return self.players[points.index(1)] if 1 in points else None

    def forfeit_of(self, seat: int) -> SeatForfeit | None:
        return next((forfeit for forfeit in self.forfeits if forfeit.seat == seat), None)

    def substitute(self, seat: int, ply: int) -> str:
        """Return "opening" or "stand-in" if the seat's player did not choose this move of the seat.

        Moves are counted from 1.
        """
        if ply <= self.opening:
            return "opening"
        has_left = any(forfeit.seat == seat and forfeit.ply < ply for forfeit in self.forfeits)
        return "stand-in" if has_left else ""

    def chooser(self, seat: int, ply: int) -> str | None:
        """Return the player who chose this move of the seat, if one did."""
        return None if self.substitute(seat, ply) else self.players[seat]
