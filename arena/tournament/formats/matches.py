"""A match: all the games of some players in one stage."""

from collections.abc import Sequence
from typing import NamedTuple

from arena.referee.record import Record
from arena.referee.values import to_json
from arena.tournament.statistics.scale import TIE_DIGITS


class Totals(NamedTuple):
    """Sums over the games of one lineup. Each tuple is in seat order."""

    players: tuple[str, ...]
    games: int
    points: tuple[float, ...]
    scores: tuple[float, ...]
    forfeits: tuple[int, ...]


class GameDigest(NamedTuple):
    """Enough of a game to score it and to see if it is a repeat. Tuples are in seat order."""

    players: tuple[str, ...]
    points: tuple[float, ...]
    scores: tuple[float, ...]
    moves: int
    deal: int
    play: int
    """Hashes of the setup and of the moves, as JSON. They hold only within one process."""

    @classmethod
    def of(cls, record: Record) -> "GameDigest":
        deal, play = hash(to_json(record.setup)), hash(to_json(record.moves))
        return cls(record.players, record.points, record.scores, len(record.moves), deal, play)


class Match(NamedTuple):
    stage: int
    players: tuple[str, ...]
    """A bye has one."""
    games: int
    points: tuple[float, ...]
    scores: tuple[float, ...]
    forfeits: tuple[float, ...]
    winner: str | None = None
    """`None` if the match is tied, or not over."""
    is_for_third_place: bool = False

    @classmethod
    def unplayed(cls, stage: int, players: Sequence[str]) -> "Match":
        zeros = (0.0,) * len(players)
        return cls(stage, tuple(players), 0, zeros, zeros, zeros)

    @classmethod
    def bye(cls, stage: int, player: str, points: float = 0) -> "Match":
        return cls(stage, (player,), 0, (points,), (0.0,), (0.0,), winner=player)

    @property
    def is_bye(self) -> bool:
        return len(self.players) == 1

    def with_games(self, totals: Totals) -> "Match":
        seats = [totals.players.index(name) for name in self.players]

        def added(sums: Sequence[float], more: Sequence[float]) -> tuple[float, ...]:
            return tuple(own + more[seat] for own, seat in zip(sums, seats, strict=True))

        return self._replace(
            games=self.games + totals.games,
            points=added(self.points, totals.points),
            scores=added(self.scores, totals.scores),
            forfeits=added(self.forfeits, totals.forfeits),
        )

    def leader(self, rank_by: str) -> str | None:
        sums = self.scores if rank_by == "score" else self.points
        results = [round(value, TIE_DIGITS) for value in sums]
        best = max(results)
        return self.players[results.index(best)] if results.count(best) == 1 else None
