"""The generalized sequential probability ratio test, on wins, draws and losses."""

from dataclasses import dataclass
from math import comb, exp, inf, log, sqrt
from numbers import Real
from statistics import NormalDist
from typing import Literal

from arena.analysis.scale import ELO, Z95
from arena.errors import InputError

_SCORES = (1.0, 0.5, 0.0)
_INSTEAD_OF_ZERO = 0.001
_LARGEST_ELO = 2000
_MAX_COUNT = 1e18
_EXACT_UP_TO = 1000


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

    @property
    def verdict(self) -> Literal["H0", "H1"] | None:
        return "H1" if self.llr >= self.upper else "H0" if self.llr <= self.lower else None

    @property
    def elo(self) -> float:
        """The lead that the games so far suggest."""
        return 0.0 if self.wins == self.losses else _elo(self._score()[0])

    @property
    def elo_error(self) -> float:
        """Half the width of its 95% interval; infinite while that reaches a perfect score."""
        mean, error = self._score()
        # Draws show no variance. Yet an outcome this common goes unseen in 2.5% of such matches.
        unseen = 1 - 0.025 ** (1 / max(self.wins + self.draws + self.losses, 1))
        reach = max(Z95 * error, unseen / 2)
        low, high = mean - reach, mean + reach
        return (_elo(high) - _elo(low)) / 2 if low > 0 and high < 1 else inf

    @property
    def chance_stronger(self) -> float:
        """The chance that the first player is the stronger, if any win rate was equally likely.

        That is the chance of at most `wins` heads when a coin is tossed once more than there were
        decisive games.
        """
        tosses = self.wins + self.losses + 1
        if tosses > _EXACT_UP_TO or self.wins % 1 or self.losses % 1:
            return NormalDist().cdf((self.wins - self.losses) / sqrt(tosses))
        ways = sum(comb(int(tosses), heads) for heads in range(int(self.wins) + 1))
        return float(ways / 2 ** int(tosses))

    def _score(self) -> tuple[float, float]:
        counts = _counts(self.wins, self.draws, self.losses)
        games = sum(counts)
        mean = sum(n * score for n, score in zip(counts, _SCORES, strict=True)) / games
        spread = sum(n * (score - mean) ** 2 for n, score in zip(counts, _SCORES, strict=True))
        return mean, sqrt(spread) / games


def sprt(
    wins: int,
    draws: int,
    losses: int,
    elo0: float = 0,
    elo1: float = 20,
    alpha: float = 0.05,
    beta: float = 0.05,
) -> Sprt:
    """Weigh a match so far. `alpha` is the chance of a false H1, and `beta` of a false H0."""
    if not all(isinstance(value, Real) for value in (wins, draws, losses, elo0, elo1, alpha, beta)):
        raise InputError("wins, draws, losses, elo0, elo1, alpha and beta must be numbers.")
    if not all(0 <= count <= _MAX_COUNT for count in (wins, draws, losses)):
        raise InputError(f"wins, draws and losses must be zero or more, up to {_MAX_COUNT:.0e}.")
    if not -_LARGEST_ELO <= elo0 < elo1 <= _LARGEST_ELO:
        raise InputError(f"elo0 must be less than elo1, and both within {_LARGEST_ELO} of zero.")
    if not (alpha > 0 and beta > 0 and alpha + beta < 1):
        raise InputError("alpha and beta must be above 0, and less than 1 together.")
    counts = _counts(wins, draws, losses)
    llr = _likelihood(counts, elo1) - _likelihood(counts, elo0) if wins + draws + losses else 0.0
    bounds = log(beta / (1 - alpha)), log((1 - beta) / alpha)
    return Sprt(wins, draws, losses, elo0, elo1, llr, *bounds)


def _likelihood(counts: list[float], elo: float) -> float:
    """Return the log-likelihood, less a constant, of the likeliest odds with that mean score.

    Those give an outcome `share / (1 + t * (score - mean))`, for the one `t` that makes the
    mean come out. With three outcomes, the condition on `t` is a quadratic.
    """
    mean = 1 / (1 + exp(-elo / ELO))
    gaps = win, draw, loss = [score - mean for score in _SCORES]
    wins, draws, losses = counts
    a = win * draw * loss * sum(counts)
    b = wins * win * (draw + loss) + draws * draw * (win + loss) + losses * loss * (win + draw)
    c = wins * win + draws * draw + losses * loss
    root = sqrt(max(b * b - 4 * a * c, 0))
    # The root on which the quadratic falls, in the form that does not cancel.
    t = 2 * c / (root - b) if b <= 0 else -(b + root) / (2 * a)
    return -sum(n * log(max(1 + t * gap, 1e-300)) for n, gap in zip(counts, gaps, strict=True))


def _counts(*counts: int) -> list[float]:
    return [count or _INSTEAD_OF_ZERO for count in counts]


def _elo(score: float) -> float:
    return ELO * log(score / (1 - score))
