"""How sure each player's mean score is.

Who meets whom, and in which seats, is fixed by the schedule and not drawn by chance. So only the
variation between games of the same players counts, as in a stratified sample.
"""

from dataclasses import dataclass
from math import isfinite, sqrt
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from arena.tournament.statistics.bradley_terry import Array
from arena.tournament.statistics.leads import Lead
from arena.tournament.statistics.scale import TIE_DIGITS, t95

_ROUNDING = 1e-12


class Lineups(NamedTuple):
    """Sums over the games of each lineup, which is some players in one seat order. One a row.

    Paired games have one row for their two players, in which each pair counts as one game.
    """

    players: NDArray[np.intp]
    """Indexes into the list of names, with a column for each seat."""
    games: Array
    scores: Array
    """They may be measured from any one origin, since only their differences are used."""
    products: Array
    """For every two seats, the sum of their scores' products."""
    sizes: Array
    """2 for pairs, and otherwise 1."""
    swings: Array
    """The variance between the two games of a pair, or 0 without pairs."""
    weights: Array
    """What each game counts for, which is less than 1 where games repeat."""


@dataclass(frozen=True)
class MeanScores:
    names: list[str]
    means: Array
    covariance: Array
    """Of the means. Two players' means are related through their games with each other."""
    degrees: Array
    """The degrees of freedom of each mean's variance."""
    has_single_games: bool
    """Whether some players met only once, which makes the errors larger than they need be."""

    def margins(self) -> Array:
        """Return half the width of each 95% interval."""
        errors = np.sqrt(self.covariance.diagonal().clip(0))
        return np.asarray(errors * [t95(degrees) for degrees in self.degrees])

    def lead(self, ahead: str, behind: str) -> Lead:
        i, j = self.names.index(ahead), self.names.index(behind)
        gap = round(float(self.means[i] - self.means[j]), TIE_DIGITS)
        variance = self.covariance[i, i] + self.covariance[j, j] - 2 * self.covariance[i, j]
        if not isfinite(variance):
            return Lead(gap)
        margin = sqrt(variance) * t95(min(self.degrees[[i, j]])) if variance > 0 else 0
        return Lead(gap, gap - margin, gap + margin)


@np.errstate(all="ignore")  # A player with fewer than two games gets NaN.
def mean_scores(names: list[str], lineups: Lineups, may_be_one_line: bool = False) -> MeanScores:
    """Games that all ended alike give exact means, unless they `may_be_one_line` of play.

    Set that where games can repeat and should show who is stronger, since one line may be luck.
    """
    players, games, scores, products, sizes, swings, weights = _strata(lineups, may_be_one_line)

    def by_player(values: Array) -> Array:
        spread = np.broadcast_to(values, players.shape).ravel()
        return np.bincount(players.ravel(), spread, minlength=len(names)).astype(float)

    counts = by_player((games * sizes)[:, None])
    means = by_player(scores) / counts
    # A single game shows no variation, so it is compared with its players' means over all games.
    is_single, worth = games == 1, np.maximum(games * weights, np.minimum(games, 2))[:, None]
    center = np.where(is_single[:, None], means[players] * sizes[:, None], scores / games[:, None])
    sample = np.where(is_single[:, None], by_player(games[:, None])[players], worth)
    scatter = products - _outer(center, scores) - _outer(scores - games[:, None] * center, center)
    scatter[abs(scatter) < _ROUNDING * abs(products)] = 0
    if may_be_one_line:  # Their distance from a tie then stands in for their spread.
        is_alike = ~scatter.any(axis=(1, 2))
        margins = center - center.mean(axis=1, keepdims=True)
        scatter[is_alike] = (games[:, None, None] * _outer(margins, margins))[is_alike]
    # Add one imaginary game. Without it, pairs that all ended level would have no variance.
    scatter += swings[:, None, None] * np.eye(players.shape[1])
    unbiased = np.where(sample > 1, np.sqrt(sample / (sample - 1)), np.nan)
    scatter *= _outer(unbiased, unbiased) / weights[:, None, None]

    covariance = np.zeros((len(names), len(names)))
    np.add.at(covariance, (players[:, :, None], players[:, None, :]), scatter)
    # Welch's estimate, for a sum of variances that each have few degrees of freedom.
    variances, own_degrees = scatter.diagonal(axis1=1, axis2=2), worth / unbiased**2
    degrees = by_player(variances) ** 2 / by_player(variances**2 / (own_degrees + 2)) - 2
    degrees = np.fmin(degrees, by_player(own_degrees))
    return MeanScores(
        names, means, covariance / np.outer(counts, counts), degrees, bool(is_single.any())
    )


def _strata(lineups: Lineups, may_be_one_line: bool) -> Lineups:
    """Merge the lineups of each set of players, unless every one of them has two games or more."""
    order = lineups.players.argsort(axis=1)
    rows = np.arange(len(order))[:, None]
    players = lineups.players[rows, order]
    scores = lineups.scores[rows, order]
    products = lineups.products[rows[:, :, None], order[:, :, None], order[:, None, :]]

    games = (
        (lineups.games * lineups.weights).round(TIE_DIGITS) if may_be_one_line else lineups.games
    )
    sets = pd.Series(games).groupby([*players.T, lineups.sizes])
    key = np.where(sets.transform("min") < 2, -1 - sets.ngroup(), rows.ravel())
    _, first, stratum = np.unique(key, return_index=True, return_inverse=True)

    def merged(values: Array) -> Array:
        sums = np.zeros((len(first), *values.shape[1:]))
        np.add.at(sums, stratum, values)
        return sums

    sums = merged(lineups.games), merged(scores), merged(products)
    shared = lineups.sizes[first], lineups.swings[first], lineups.weights[first]
    return Lineups(players[first], *sums, *shared)


def _outer(left: Array, right: Array) -> Array:
    return left[:, :, None] * right[:, None, :]
