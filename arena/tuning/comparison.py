"""The best setting beside the defaults: both meet the opponents on the same new deals."""

from collections import defaultdict
from collections.abc import Callable
from math import sqrt
from statistics import NormalDist, stdev
from typing import TYPE_CHECKING, NamedTuple

from arena.analysis.scale import Z95
from arena.tuning.candidates import Candidate
from arena.tuning.games import Games, OnGame

if TYPE_CHECKING:
    from arena.tuning.search import Search


class Comparison(NamedTuple):
    games: int
    best: float
    defaults: float
    error: float
    """The standard error of the difference."""
    has_same_moves: bool

    @property
    def gain(self) -> float:
        return self.best - self.defaults

    @property
    def margin(self) -> float:
        return Z95 * self.error

    @property
    def chance_better(self) -> float:
        if not self.error:
            return 0.5 + ((self.gain > 0) - (self.gain < 0)) / 2
        return NormalDist().cdf(self.gain / self.error)


def compare(
    new_games: Callable[[OnGame], Games], search: "Search", best: Candidate, games: float
) -> Comparison:
    moves: dict[int, set[tuple[str, ...]]] = defaultdict(set)
    sides = ours, defaults = Candidate(best.number, best.params), Candidate(0, {})
    playing = new_games(lambda _, record, log: moves[record.game].add(record.moves))
    playing.play(sides, search.in_cycles(games), skip=search.games)
    gains = [one - other for one, other in zip(ours.results, defaults.results, strict=True)]
    is_same = all(len(played) == 1 for played in moves.values())
    return Comparison(
        len(gains), ours.mean, defaults.mean, stdev(gains) / sqrt(len(gains)), is_same
    )
