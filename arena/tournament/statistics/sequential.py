"""The generalized sequential probability ratio test: on points, on pairs, and on scores."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import comb, exp, inf, log, nan, sqrt
from numbers import Real
from statistics import NormalDist
from typing import Literal, NamedTuple, Protocol

from arena.errors import InputError
from arena.tournament.statistics.scale import ELO, Z95, t95

_INSTEAD_OF_ZERO = 0.001
_LARGEST_ELO = 2000
_MAX_COUNT = 1e18
_EXACT_UP_TO = 1000
_MAX_STEPS = 100
_NORMALIZED_ELO = 2 * ELO
"""For one standard deviation. In a close match of wins and losses, the two kinds of Elo agree."""


class Sample(Protocol):
    """A match so far, as the evidence for the first player's lead. Counts may be fractions."""

    def llr(self, elo0: float, elo1: float) -> float: ...

    def elo(self) -> float: ...

    def elo_error(self) -> float: ...

    def deviations(self) -> float:
        """Return how many standard errors the first player is ahead."""

    def chance_stronger(self) -> float: ...


@dataclass(frozen=True)
class Sprt:
    """The state of a test of H1, "the lead is `elo1`", against H0, "it is `elo0`"."""

    wins: int
    draws: int
    losses: int
    elo0: float
    elo1: float
    llr: float
    """The log-likelihood ratio. The test ends when it reaches `lower` or `upper`."""
    lower: float
    upper: float
    sample: Sample = field(repr=False, compare=False)

    @property
    def verdict(self) -> Literal["H0", "H1"] | None:
        if self.llr >= self.upper:
            return "H1"
        return "H0" if self.llr <= self.lower else None

    @property
    def elo(self) -> float:
        """The lead that the games so far suggest."""
        return self.sample.elo()

    @property
    def elo_error(self) -> float:
        """Half the width of its 95% interval; infinite while the games set no limit."""
        return self.sample.elo_error()

    @property
    def chance_stronger(self) -> float:
        """The chance that the first player is the stronger, if any lead was equally likely."""
        return self.sample.chance_stronger()


def sprt(
    wins: int = 0,
    draws: int = 0,
    losses: int = 0,
    elo0: float = 0,
    elo1: float = 20,
    alpha: float = 0.05,
    beta: float = 0.05,
    *,
    pairs: Iterable[int] | None = None,
) -> Sprt:
    """Test whether a match so far shows that the first player is stronger.

    Args:
        wins: How many games the first player won.
        draws: How many were drawn.
        losses: How many it lost.
        elo0: A lead that counts as no gain, which gives the verdict "H0".
        elo1: A lead that must be found, which gives the verdict "H1".
        alpha: The chance of a false "H1".
        beta: The chance of a false "H0".
        pairs: For paired games, in place of the first three: the counts of pairs in which the first
            player made 0, ½, 1, 1½ and 2 points. The result shows a pair of 1 point as two draws.

    >>> test = arena.sprt(wins=300, draws=100, losses=200)
    >>> test.verdict, round(test.elo)
    ('H1', 58)
    """
    counts = [losses, draws, wins] if pairs is None else _checked_pairs(pairs, wins, draws, losses)
    named = "wins, draws, losses" if pairs is None else "pairs"
    if not all(isinstance(value, Real) for value in (*counts, elo0, elo1, alpha, beta)):
        raise InputError(f"{named}, elo0, elo1, alpha and beta must be numbers.")
    if not all(0 <= count <= _MAX_COUNT for count in counts):
        named = "wins, draws and losses" if pairs is None else "the counts in pairs"
        raise InputError(f"{named} must be zero or more, up to {_MAX_COUNT:.0e}.")
    if not -_LARGEST_ELO <= elo0 < elo1 <= _LARGEST_ELO:
        raise InputError(f"elo0 must be less than elo1, and both within {_LARGEST_ELO} of zero.")
    if not (alpha > 0 and beta > 0 and alpha + beta < 1):
        raise InputError("alpha and beta must be above 0, and less than 1 together.")
    if pairs is not None:
        lost, half, even, most, won = counts
        wins, draws, losses = most + 2 * won, half + 2 * even + most, half + 2 * lost
    sample = Points(counts)
    lower, upper = bounds(alpha, beta)
    return Sprt(wins, draws, losses, elo0, elo1, sample.llr(elo0, elo1), lower, upper, sample)


def _checked_pairs(pairs: Iterable[int], *games: int) -> list[int]:
    counts = list(pairs) if isinstance(pairs, Iterable) else []
    if len(counts) != 5:
        raise InputError("pairs takes five counts: of the pairs with 0, ½, 1, 1½ and 2 points.")
    if any(games):
        raise InputError("Give either pairs, or wins, draws and losses.")
    return counts


def bounds(alpha: float, beta: float) -> tuple[float, float]:
    return log(beta / (1 - alpha)), log((1 - beta) / alpha)


class Points(NamedTuple):
    """The lead is in logistic Elo."""

    counts: Sequence[float]
    """Of the games, or of the pairs, with each result: from no points up to all."""

    def llr(self, elo0: float, elo1: float) -> float:
        return self._likelihood(elo1) - self._likelihood(elo0) if any(self.counts) else 0.0

    def elo(self) -> float:
        return _elo(self._mean_and_error()[0]) if self._lead()[0] else 0.0

    def elo_error(self) -> float:
        mean, error = self._mean_and_error()
        # Draws show no variance, so the interval has a minimum width: ± 40 Elo for 30 draws.
        # `unseen` is the rate of an outcome that 2.5% of such matches would miss.
        unseen = 1 - 0.025 ** (1 / max(sum(self.counts), 1))
        reach = max(Z95 * error, unseen / 2)
        low, high = mean - reach, mean + reach
        return (_elo(high) - _elo(low)) / 2 if low > 0 and high < 1 else inf

    def deviations(self) -> float:
        lead, squares = self._lead()
        return lead / sqrt(squares) if squares else 0.0

    def chance_stronger(self) -> float:
        """For games, it is the chance of at most as many heads as wins when a coin is tossed once
        more than there were decisive games.
        """
        lead, decisive = self._lead()
        losses, wins, tosses = self.counts[0], self.counts[-1], decisive + 1
        if len(self.counts) > 3 or tosses > _EXACT_UP_TO or wins % 1 or losses % 1:
            return NormalDist().cdf(lead / sqrt(tosses))
        ways = sum(comb(int(tosses), heads) for heads in range(int(wins) + 1))
        return float(ways / 2 ** int(tosses))

    def _results(self, instead_of_zero: float) -> list[tuple[float, float]]:
        """Return each result as a share of the points, with its count."""
        last = len(self.counts) - 1
        return [(n / last, count or instead_of_zero) for n, count in enumerate(self.counts)]

    def _lead(self) -> tuple[float, float]:
        """Return the sum of the results from -1 to 1, and of their squares."""
        results = [(2 * share - 1, count) for share, count in self._results(0)]
        return sum(n * lead for lead, n in results), sum(n * lead**2 for lead, n in results)

    def _mean_and_error(self) -> tuple[float, float]:
        results = self._results(_INSTEAD_OF_ZERO)
        total = sum(count for _, count in results)
        mean = sum(count * share for share, count in results) / total
        return mean, sqrt(sum(count * (share - mean) ** 2 for share, count in results)) / total

    def _likelihood(self, elo: float) -> float:
        """Return the log-likelihood, less a constant, of the likeliest odds with that mean score.

        Those give a result `count / (1 + t * (share - mean))`, for the one `t` that makes the mean
        come out. Newton's method finds it, within a bracket that keeps all odds positive.
        """
        mean = 1 / (1 + exp(-elo / ELO))
        gaps = [(share - mean, count) for share, count in self._results(_INSTEAD_OF_ZERO)]
        low, t, high = -1 / (1 - mean), 0.0, 1 / mean
        for _ in range(_MAX_STEPS):
            ratios = [(gap / max(1 + t * gap, 1e-100), count) for gap, count in gaps]
            excess = sum(count * ratio for ratio, count in ratios)
            step = excess / sum(count * ratio**2 for ratio, count in ratios)
            if abs(step * excess) < 1e-12:  # That is twice what the likelihood is still off by.
                break
            low, high = (t, high) if excess > 0 else (low, t)
            t = t + step if low < t + step < high else (low + high) / 2
        return -sum(count * log(max(1 + t * gap, 1e-100)) for gap, count in gaps)


class Scores(NamedTuple):
    """The lead is in normalized Elo: the mean score ÷ the standard deviation of one game's.

    That is so with pairs too. The bounds then mean the same, and the pairs reach them sooner.
    """

    units: float
    """How many games, or pairs, there are."""
    mean: float
    variance: float
    """Of one game's score, or of a pair's mean."""
    game_square: float
    """The mean square of one game's score."""

    def llr(self, elo0: float, elo1: float) -> float:
        """Compare the likeliest normal distributions that have these two means."""
        if not self.game_square:
            return 0.0
        # A pair is worth two games, or as little as one if its games go alike.
        worth = self.game_square / max(self.variance + self.mean**2, self.game_square / 2)
        under_h0, under_h1 = (
            worth * self._spread() + (self.mean - self._mean_at(elo)) ** 2 for elo in (elo0, elo1)
        )
        return worth * self.units / 2 * log(under_h0 / under_h1)

    def elo(self) -> float:
        deviation = self._game_deviation()
        if not deviation:
            return self.mean * inf if self.mean else 0.0
        return _NORMALIZED_ELO * self.mean / deviation

    def elo_error(self) -> float:
        deviation = self._game_deviation()
        return _NORMALIZED_ELO * self.margin() / deviation if deviation else inf

    def margin(self) -> float:
        """Return half the width of the mean score's 95% interval."""
        return t95(self.units - 1) * self._error() if self.units >= 2 else inf

    def deviations(self) -> float:
        """Measure the spread from a tie, so that a few similar scores do not look certain."""
        if not self.game_square:
            return 0.0
        return self.mean / sqrt((self._spread() + self.mean**2) / self.units)

    def chance_stronger(self) -> float:
        return NormalDist().cdf(self.deviations())

    def _mean_at(self, elo: float) -> float:
        ratio = elo / _NORMALIZED_ELO
        return ratio * sqrt(self.game_square / (1 + ratio**2))

    def _game_deviation(self) -> float:
        variance = self.game_square - self.mean**2
        return sqrt(variance) if variance > 1e-9 * self.game_square else 0.0

    def _spread(self) -> float:
        """Add one imaginary game. Without it, pairs that all ended level would have no variance."""
        return self.variance + self.game_square / self.units

    def _error(self) -> float:
        return sqrt(self._spread() / self.units)


class Untested:
    """A match that says nothing about strength."""

    def llr(self, elo0: float, elo1: float) -> float:
        return nan

    def elo(self) -> float:
        return nan

    elo_error = deviations = chance_stronger = elo


def _elo(score: float) -> float:
    return ELO * log(score / (1 - score))
