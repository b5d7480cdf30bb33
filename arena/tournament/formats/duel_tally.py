"""A duel's games so far, added up for its test."""

from collections import Counter
from dataclasses import dataclass
from math import nan
from typing import Literal

from arena.tournament.formats.matches import GameDigest
from arena.tournament.statistics.repeats import RepeatCounter
from arena.tournament.statistics.sequential import Points, Sample, Scores, Sprt, Untested

Measure = Literal["points", "score"] | None
"""What tells who is stronger. In a game that is not a contest between the two, nothing does."""


@dataclass(frozen=True)
class DuelTest(Sprt):
    """The counts and means are of all games, and the test allows for repeats and pairs."""

    players: tuple[str, str]
    measure: Measure
    mean_scores: tuple[float, float]
    distinct_games: int
    only_repeats: bool
    """Whether the latest games were all repeats, so that more would tell nothing."""

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses


class Tally:
    """A duel's running totals. Add games in round order, so that a pair's two come together."""

    def __init__(self, first: str, measure: Measure, paired: bool) -> None:
        self._first, self._measure = first, measure
        self._unit = 2 if paired else 1
        self.repeats = RepeatCounter()
        self.games_by_points = Counter[float]()
        self._score_totals = [0.0, 0.0]
        self._begun: list[float] = []
        """The values of the games of a pair that is not yet whole."""
        self._units_by_points = [0] * (2 * self._unit + 1)
        self._units, self._total, self._squares, self._game_squares = 0, 0.0, 0.0, 0.0

    def add(self, game: GameDigest) -> None:
        seat = game.players.index(self._first)
        own, other = game.scores[seat], game.scores[1 - seat]
        self.games_by_points[game.points[seat]] += 1
        self._score_totals[0] += own
        self._score_totals[1] += other
        # Half the difference is the score itself, also where the two add up to a constant.
        value = game.points[seat] if self._measure == "points" else (own - other) / 2
        self.repeats.add(game.players, game.deal, game.play, game.moves, value)
        self._begun.append(value)
        if len(self._begun) == self._unit:
            self._add_unit(self._begun)
            self._begun = []

    def _add_unit(self, values: list[float]) -> None:
        if self._measure == "points":
            self._units_by_points[round(2 * sum(values))] += 1
        mean = sum(values) / len(values)
        self._units += 1
        self._total += mean
        self._squares += mean**2
        self._game_squares += sum(value**2 for value in values) / len(values)

    @property
    def is_within_a_pair(self) -> bool:
        return bool(self._begun)

    @property
    def mean_scores(self) -> tuple[float, float]:
        games = self.games_by_points.total() or nan
        return self._score_totals[0] / games, self._score_totals[1] / games

    def sample(self, weight: float) -> Sample:
        """Each game counts as this much of one."""
        if self._measure is None:
            return Untested()
        if self._measure == "points":
            # Rounded, so that 2 games in 22 are again a whole number.
            return Points([round(weight * count, 9) for count in self._units_by_points])
        units = max(self._units, 1)
        mean = self._total / units
        variance = max(self._squares / units - mean**2, 0)
        return Scores(round(weight * self._units, 9), mean, variance, self._game_squares / units)
