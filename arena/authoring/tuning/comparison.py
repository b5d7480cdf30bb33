"""The best setting beside the defaults: both meet the opponents on the same new deals."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from math import inf, sqrt
from statistics import NormalDist, fmean, stdev
from typing import TYPE_CHECKING, NamedTuple

from arena.authoring.tuning.candidates import Candidate, unit_means
from arena.authoring.tuning.games import Games, OnGame
from arena.tournament.statistics.scale import Z95, t95

if TYPE_CHECKING:
    from arena.authoring.tuning.search import Search


class Comparison(NamedTuple):
    games: int
    best: float
    defaults: float
    error: float
    """The standard error of the difference."""
    has_same_moves: bool
    distinct_games: int

    @property
    def gain(self) -> float:
        return self.best - self.defaults

    @property
    def margin(self) -> float:
        return Z95 * self.error

    @property
    def chance_better(self) -> float:
        if self.error:
            return NormalDist().cdf(self.gain / self.error)
        if self.gain > 0:
            return 1.0
        return 0.0 if self.gain < 0 else 0.5


def compare(
    new_games: Callable[[OnGame], Games], search: "Search", best: Candidate, games: float
) -> Comparison:
    moves: dict[int, set[tuple[str, ...]]] = defaultdict(set)
    ours, defaults = Candidate(best.number, best.params), Candidate(0, {})
    playing = new_games(lambda _, record, log: moves[record.game].add(record.moves))
    playing.play([ours, defaults], search.in_cycles(games), skip=search.games)
    gains = [one - other for one, other in zip(ours.results, defaults.results, strict=True)]
    is_same = all(len(played) == 1 for played in moves.values())
    # The difference is new evidence whenever either side's game is.
    repeats = max(ours.repeats, defaults.repeats, key=lambda counter: counter.weight)
    error = _error(unit_means(gains, search.paired), repeats.weight)
    return Comparison(len(gains), ours.mean, defaults.mean, error, is_same, repeats.distinct)


def _error(gains: Sequence[float], weight: float) -> float:
    if weight == 1:
        return stdev(gains) / sqrt(len(gains))
    # The few games that differ may have ended alike by luck, so the spread is measured from zero.
    worth, spread = weight * len(gains), sqrt(fmean(gain**2 for gain in gains))
    return t95(worth - 1) / Z95 * spread / sqrt(worth) if spread else inf
