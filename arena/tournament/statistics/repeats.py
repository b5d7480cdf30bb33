"""What games are worth as evidence when some of them repeat earlier ones.

Without chance, two players who always choose alike play the same games for ever. Which of those
few they win is luck, and playing them again does not even it out.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

REPEATS_TO_STOP = 20
"""A run that stops by its results gives up when this many games in a row were repeats."""
_ROUNDING = 1e-9


def repeats_matter(has_chance: bool, longest_game: int, seats: int) -> bool:
    """In a game with chance, or with only one turn, a repeat is still an independent sample."""
    return not has_chance and longest_game > seats


@dataclass
class Repeats:
    """Sums over some players' games. The lists have an item for each player's points or score."""

    games: int = 0
    distinct: int = 0
    squared_times: int = 0
    """The sum of the squares of how often each distinct game was played."""
    totals: list[float] = field(default_factory=lambda: [0.0])
    distinct_totals: list[float] = field(default_factory=lambda: [0.0])
    distinct_squares: list[float] = field(default_factory=lambda: [0.0])

    @property
    def weight(self) -> float:
        """The share of a new game's evidence that each of these games has.

        Together they are worth their distinct games. But a game that is repeated more than the
        others can shift the result away from what the distinct games show, and that shift counts
        as error too. They are never worth less than Kish's effective sample size, which treats
        each game and its repeats as one heavy observation.
        """
        if self.distinct == self.games:
            return 1.0
        sums = zip(self.totals, self.distinct_totals, self.distinct_squares, strict=True)
        worth = 1 / (1 / self.distinct + max(self._squared_shift(*each) for each in sums))
        return max(worth / self.games, self.games / self.squared_times)

    def _squared_shift(self, total: float, distinct_total: float, squares: float) -> float:
        """Return how far repeats move the mean, squared, ÷ the distinct games' variance."""
        mean, mean_square = distinct_total / self.distinct, squares / self.distinct
        if (variance := mean_square - mean**2) <= _ROUNDING * mean_square:
            return 0.0
        return (total / self.games - mean) ** 2 / variance


class RepeatCounter:
    """Follows one player's games as they come in."""

    def __init__(self) -> None:
        self._sums = Repeats()
        self._times = Counter[Hashable]()
        self._deals: set[Hashable] = set()
        self._longest = self._seats = self._in_a_row = 0

    def add(
        self, lineup: Sequence[str], deal: Hashable, play: Hashable, moves: int, value: float
    ) -> None:
        """`play` stands for the game's moves, and `value` is the player's points or score."""
        sums = self._sums
        sums.games += 1
        if len(self._deals) > 1:  # The game has chance, so there is nothing to remember.
            return
        self._deals.add(deal)
        self._longest, self._seats = max(self._longest, moves), len(lineup)
        before = self._times[tuple(lineup), play]
        self._times[tuple(lineup), play] += 1
        self._in_a_row = self._in_a_row + 1 if before else 0
        sums.squared_times += 2 * before + 1
        sums.totals[0] += value
        if not before:
            sums.distinct += 1
            sums.distinct_totals[0] += value
            sums.distinct_squares[0] += value**2

    @property
    def _matter(self) -> bool:
        return repeats_matter(len(self._deals) > 1, self._longest, self._seats)

    @property
    def distinct(self) -> int:
        return self._sums.distinct if self._matter else self._sums.games

    @property
    def weight(self) -> float:
        return self._sums.weight if self._matter else 1.0

    @property
    def only_repeats(self) -> bool:
        return self._matter and self._in_a_row >= REPEATS_TO_STOP
