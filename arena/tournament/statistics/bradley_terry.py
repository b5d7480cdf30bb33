"""Bradley–Terry ratings by maximum likelihood, with a draw as half a win."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from arena.errors import InputError
from arena.text import one_line, suggest
from arena.tournament.statistics.scale import ELO, Z95

Array = NDArray[np.float64]
DEFAULT_PRIOR = 0.5
_MAX_STEPS = 200


class Unrated(InputError):
    """The games do not determine the ratings."""


class Finishes(NamedTuple):
    """How some games ended. The arrays have a row for each game and a column for each seat."""

    players: NDArray[np.intp]
    """Indexes into the list of names."""
    points: Array
    teams: Array
    """Partners have the same number. Without partners, each seat has its own."""
    weights: Array
    """What each game counts for. It has one value for each game."""


@dataclass(frozen=True)
class Fit:
    names: list[Any]
    points: Array
    """The row's points against the column, with the prior's."""
    has_scored: NDArray[np.bool_]
    """Whether the row took any point from the column in a real game."""
    ability: Array
    """Log-odds, centered on zero."""
    covariance: Array
    """From the Fisher information, which takes every result of a pair as independent."""
    clustered_covariance: Array | None = None
    """With more than two seats, the estimate that allows for a game's results being related."""
    design_effect: float = 1.0
    """Between equals, the pairs of one game vary this many times as much as independent ones."""

    def clustered(self, games: Iterable[Finishes]) -> "Fit":
        """Return the fit with errors that are clustered by game: a sandwich estimate."""
        chances, size = _chances(self.ability), len(self.names)
        scatter, count, effect = np.zeros((size, size)), 0.0, 1.0
        for players, points, teams, weights in games:
            rows, columns = players[:, :, None], players[:, None, :]
            is_opponent = teams[:, :, None] != teams[:, None, :]
            seats, opponents = players.shape[1], is_opponent.sum(axis=2)
            residuals = points * opponents - (chances[rows, columns] * is_opponent).sum(axis=2)
            products = residuals[:, :, None] * residuals[:, None, :]
            np.add.at(scatter, (rows, columns), weights[:, None, None] * products)
            count += weights.sum()
            effect = max(effect, (seats + 1) / 3)
            if opponents.min() < seats - 1:  # A player has the same result against all of a team.
                effect = max(effect, float(opponents.max()))
        # Residuals are smaller than the true errors, since the ratings were fitted to them.
        scatter *= count / max(count - (size - 1), 1)
        sandwich = self.covariance @ scatter @ self.covariance
        return replace(self, clustered_covariance=sandwich, design_effect=effect)

    def variances(self, zero: int | None) -> Array:
        """Return the variance of each ability, measured from the mean or from one player's.

        It is at least the Fisher estimate. Otherwise games that all end alike would give zero.
        """
        estimates = [c for c in (self.covariance, self.clustered_covariance) if c is not None]
        variances = [
            c.diagonal() if zero is None else c.diagonal() + c[zero, zero] - 2 * c[zero]
            for c in estimates
        ]
        return np.asarray(np.max(variances, axis=0).clip(0))

    def table(self, anchor: str | None = None) -> pd.DataFrame:
        ability, zero = self.ability, None
        if anchor is not None:
            if anchor not in self.names:
                hint = suggest(str(anchor), map(str, self.names))
                raise InputError(f'The anchor "{anchor}" played no game. {hint}')
            zero = self.names.index(anchor)
            ability = ability - ability[zero]
        elo, error = ELO * ability, ELO * np.sqrt(self.variances(zero))
        bounds = {"elo_low": elo - Z95 * error, "elo_high": elo + Z95 * error}
        return pd.DataFrame({"player": self.names, "elo": elo, "elo_se": error, **bounds})

    @cached_property
    def chains(self) -> NDArray[np.bool_]:
        """Mark where a chain of players leads from the row to the column, each of whom took a
        point from the next. Without one, the games set no limit to how far the row is behind.
        """
        chains = self.has_scored | np.eye(len(self.names), dtype=bool)
        for middle in range(len(chains)):  # Warshall's algorithm.
            chains[chains[:, middle]] |= chains[middle]
        return chains

    def bounds(self, anchor: str | None = None) -> list[Any]:
        """Return the players whose distance from the rest is set by the prior, not by the games.

        The rest are linked both ways by chains with the anchor, or else are the largest such group.
        """
        linked = self.chains & self.chains.T
        sizes = linked.sum(axis=1)
        rest = linked[sizes.argmax() if anchor is None else self.names.index(anchor)]
        if anchor is None and sizes.max() == 1:
            return list(self.names)
        return [self.names[number] for number in np.flatnonzero(~rest)]


def fit(names: list[Any], points: Array, prior: float = DEFAULT_PRIOR) -> Fit:
    """Fit the model to a matrix of the row's points against the column."""
    if len(names) < 2:
        raise Unrated("There are no games to rate.")
    has_scored = points > 0
    met = has_scored | has_scored.T
    if not (linked := _reachable(met)).all():
        raise Unrated(
            f"No chain of games connects {_some(names, linked)} with {_some(names, ~linked)}, "
            "so their ratings cannot be compared. Rate each group apart."
        )
    # Each player's imaginary draws are spread over the opponents whom it has met.
    share = met / met.sum(axis=1, keepdims=True)
    points = points + float(prior) * (share + share.T) / 4
    for group in (~_reachable(points > 0), _reachable(points.T > 0)):
        if group.any() and not group.all():
            raise Unrated(
                f"{_some(names, group)} lost no point to the others, so with prior=0 the "
                "ratings are infinite. Leave the prior on."
            )
    ability = maximize(points, np.zeros(len(points)))
    covariance = _centered_inverse(_information(points, ability))
    return Fit(names, points, has_scored, ability, covariance)


def maximize(points: Array, start: Array, fixed_gap: tuple[int, int] | None = None) -> Array:
    """Newton's method, with a step halved until it is no worse.

    The two players of `fixed_gap` stay as far apart as they start.
    """
    ability, games = start.copy(), points + points.T
    for _ in range(_MAX_STEPS):
        covariance = _centered_inverse(_information(points, ability))
        step = covariance @ gradient(points, ability)
        if fixed_gap:
            i, j = fixed_gap
            widening = covariance[i] - covariance[j]
            step -= widening * (step[i] - step[j]) / (widening[i] - widening[j])
        # What must change slowly is the gap between opponents. A long chain's ends may move far.
        widest_change = np.abs(step[:, None] - step[None, :])[games > 0].max()
        step /= max(1, min(np.abs(step).max(), widest_change) / 2)
        before = likelihood(points, ability)
        while likelihood(points, ability + step) < before - 1e-12 * abs(before):
            step /= 2
        ability += step
        if np.abs(step).max() < 1e-9:
            return ability - float(ability.mean())
    raise Unrated(f"The ratings did not converge in {_MAX_STEPS} steps. Use a larger prior.")


def _log_chances(ability: Array) -> Array:
    return np.asarray(-np.logaddexp(0, ability[None, :] - ability[:, None]))


def _chances(ability: Array) -> Array:
    return np.exp(_log_chances(ability))


def likelihood(points: Array, ability: Array) -> float:
    return float((points * _log_chances(ability)).sum())


def gradient(points: Array, ability: Array) -> Array:
    return np.asarray((points - (points + points.T) * _chances(ability)).sum(axis=1))


def _information(points: Array, ability: Array) -> Array:
    chances = _chances(ability)
    weights = (points + points.T) * chances * chances.T
    return np.asarray(np.diag(weights.sum(axis=1)) - weights)


def _centered_inverse(information: Array) -> Array:
    """Invert it for abilities that sum to zero. Only differences count, so it is singular."""
    size = len(information)
    try:
        return np.asarray(np.linalg.inv(information + 1 / size) - 1 / size)
    except np.linalg.LinAlgError:
        raise Unrated("The ratings are too far apart to compute. Use a larger prior.") from None


def _reachable(links: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Mark the players whom a chain of links leads to from the first."""
    reached = frontier = np.arange(len(links)) == 0
    while frontier.any():
        frontier = links[frontier].any(axis=0) & ~reached
        reached = reached | frontier
    return np.asarray(reached)


def _some(names: list[Any], chosen: NDArray[np.bool_]) -> str:
    return one_line(", ".join(str(names[i]) for i in np.flatnonzero(chosen)), limit=120)
