"""How many independent games a run's games are worth, given its repeats and its pairs.

Every interval and test takes its counts multiplied by these weights, so none of them has to know
about either. A *meeting* here is all the games of one set of players. Repeats are found when a
run is read, so runs from earlier releases are corrected too.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from arena.tournament.statistics.repeats import Repeats

Meeting = tuple[str, ...]
"""The players, in name order."""
PairResults = Mapping[tuple[float, float], int]
"""How many pairs gave a meeting's first player these points in the first seat and in the second."""

_LARGEST_EFFECT = 2.0
"""The design effect if both games of a pair always go alike, so that they are worth one."""
_LEAST_SCATTER, _ADDED_SCATTER = 1.0, 0.5
"""A few pairs, or pairs that nearly all ended level, show too little variance. These make up for
it: in simulation, they bring the intervals nearest to 95% from 10 pairs up."""
_POOLING = 20
"""A meeting's own design effect counts as much as the run's once it has this many pairs."""


class _Sample(NamedTuple):
    """Sums of a value that lies between 0 and 2 for each pair of games, such as its points."""

    pairs: float
    total: float
    squares: float

    @property
    def degrees(self) -> float:
        return max(self.pairs - 1, 0)

    @property
    def scatter(self) -> float:
        return self.squares - self.total**2 / self.pairs if self.degrees else 0.0

    @property
    def unpaired_variance(self) -> float:
        """An unbiased estimate of the variance that two independent wins or losses would have."""
        if not self.degrees:
            return 0.0
        mean = self.total / self.pairs
        return mean * (1 - mean / 2) + self.scatter / self.degrees / (2 * self.pairs)


@dataclass(frozen=True)
class Evidence:
    repeats: Mapping[Meeting, Repeats] = field(default_factory=dict)
    """Only the meetings that have a repeated game."""
    pairs: Mapping[Meeting, PairResults] = field(default_factory=dict)
    has_unpaired_games: bool = True
    """With `pairs`, this is true only of combined runs. Pairing then narrows no interval."""
    has_chance: bool = False
    can_repeat: bool = False
    """Whether the game has no chance and several turns, so that a repeat is no new evidence."""

    def __bool__(self) -> bool:
        """Say whether any game has another weight than 1."""
        return bool(self.repeats or self.pairs)

    @property
    def repeated_games(self) -> int:
        return sum(each.games - each.distinct for each in self.repeats.values())

    def repeated_games_of(self, player: str) -> int:
        own = (self.repeats[meeting] for meeting in self._repeating[player])
        return sum(each.games - each.distinct for each in own)

    def repeat_weight(self, players: Iterable[str]) -> float:
        return self._repeat_weights.get(tuple(sorted(players)), 1.0)

    def weight(self, players: Iterable[str]) -> float:
        """Return what each game of these players counts for, in a rating or a test on points."""
        meeting = tuple(sorted(players))
        effect = self._effects.get(meeting, self._pooled_effect) if self.pairs else 1.0
        return self._repeat_weights.get(meeting, 1.0) / effect

    def games_behind_win_rate(self, player: str, games: int) -> float:
        """Return how many independent games a player's win rate is as sure as."""

        def wins_in(meeting: Meeting) -> _Sample:
            won = 1.0 if player == meeting[0] else 0.0
            return self._sample(meeting, lambda points: points.count(won))

        samples = [wins_in(meeting) for meeting in self._paired[player]]
        return self._games_behind_share(games, self._repeating[player], samples)

    def games_behind_seat_share(self, seat: int | None, games: int) -> float:
        """Return the same for a seat's share of the wins, or with `None`, for the draws."""
        points = 0.5 if seat is None else 1.0 - seat

        def count(pair: tuple[float, float]) -> float:
            as_first, as_second = pair
            return [as_first, 1 - as_second].count(points)

        samples = [self._sample(meeting, count) for meeting in self.pairs]
        return self._games_behind_share(games, self.repeats, samples)

    def _games_behind_share(
        self, games: int, repeating: Iterable[Meeting], samples: Sequence[_Sample]
    ) -> float:
        more_variance = sum(
            self.repeats[each].games * (1 / self._repeat_weights[each] - 1) for each in repeating
        )
        worth = games**2 / (games + more_variance) if more_variance else games
        if not samples:
            return worth
        whole = _Sample(*map(sum, zip(*samples, strict=True)))
        return worth / self._design_effect(samples, whole.unpaired_variance)

    @cached_property
    def _repeat_weights(self) -> dict[Meeting, float]:
        return {meeting: each.weight for meeting, each in self.repeats.items()}

    @cached_property
    def _repeating(self) -> Mapping[str, list[Meeting]]:
        return _by_player(self.repeats)

    @cached_property
    def _paired(self) -> Mapping[str, list[Meeting]]:
        return _by_player(self.pairs)

    def _sample(self, meeting: Meeting, measure: Callable[[tuple[float, float]], float]) -> _Sample:
        weight = self._repeat_weights.get(meeting, 1.0)
        values = [(measure(points), weight * n) for points, n in self.pairs[meeting].items()]
        total, squares = sum(n * x for x, n in values), sum(n * x**2 for x, n in values)
        return _Sample(sum(n for _, n in values), total, squares)

    @cached_property
    def _point_samples(self) -> dict[Meeting, _Sample]:
        return {meeting: self._sample(meeting, sum) for meeting in self.pairs}

    @cached_property
    def _pooled_effect(self) -> float:
        samples = list(self._point_samples.values())
        degrees = sum(each.degrees for each in samples) or 1
        unpaired = sum(each.degrees * each.unpaired_variance for each in samples) / degrees
        return self._design_effect(samples, unpaired)

    @cached_property
    def _effects(self) -> dict[Meeting, float]:
        """Average each meeting's effect with the run's, since a few pairs estimate it poorly."""
        effects = {}
        for meeting, sample in self._point_samples.items():
            # A one-sided meeting says little about the variance of an even one.
            share = 2 * sample.degrees * sample.unpaired_variance
            own = self._design_effect([sample], sample.unpaired_variance)
            effects[meeting] = (share * own + _POOLING * self._pooled_effect) / (share + _POOLING)
        return effects

    def _design_effect(self, samples: Sequence[_Sample], unpaired_variance: float) -> float:
        """Return the pairs' variance ÷ that of unpaired games."""
        degrees = sum(each.degrees for each in samples)
        if degrees < 1 or unpaired_variance <= 0:
            return _LARGEST_EFFECT
        scatter = max(sum(each.scatter for each in samples), _LEAST_SCATTER) + _ADDED_SCATTER
        effect = min(scatter / degrees / unpaired_variance, _LARGEST_EFFECT)
        return max(effect, 1.0) if self.has_unpaired_games else effect


def _by_player(meetings: Iterable[Meeting]) -> Mapping[str, list[Meeting]]:
    by_player = defaultdict(list)
    for meeting in meetings:
        for player in meeting:
            by_player[player].append(meeting)
    return by_player
