"""What each candidate is really worth, by Gaussian process regression.

The highest of many noisy means is mostly luck. Similar settings play alike, so the model pools
their games, and it trusts each mean only as far as its number of games allows. Optuna's own
Gaussian process needs PyTorch, and does not know that the candidates share their deals.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from arena.authoring.tuning.candidates import Candidate, unit_means
from arena.authoring.tuning.space import Space
from arena.tournament.statistics.bradley_terry import Array

# The values that are tried for each hyperparameter. Each search starts from the first.
_LENGTH_SCALES = (0.5, 0.15, 0.3, 1.0, 2.0, 5.0)  # As a share of a param's range.
_SIGNAL_VARIANCES = (1.0, 0.1, 0.3, 3.0, 10.0)  # Relative to the variance of the observed means.
_NUGGETS = (0.01, 0.002, 0.1, 0.5)  # The share of the signal that neighbors do not have in common.
_DEAL_SHARES = (0.1, 0.0, 0.4, 0.7, 0.9, 0.99)  # The share of a game's noise that its deal causes.


def estimate(space: Space, candidates: Sequence[Candidate], paired: bool = False) -> None:
    """Set each candidate's `estimate` and `error`. All must have games."""
    model = _Model(space, candidates, paired)
    grids = [_SIGNAL_VARIANCES, _NUGGETS, _DEAL_SHARES, *[_LENGTH_SCALES] * len(space)]
    hyperparameters = [grid[0] for grid in grids]
    for _ in range(2):  # Coordinate ascent on the marginal likelihood.
        for n, grid in enumerate(grids):
            tried = ([*hyperparameters[:n], value, *hyperparameters[n + 1 :]] for value in grid)
            hyperparameters = max(tried, key=model.log_likelihood)
    means, errors = model.posterior(hyperparameters)
    results = [result for candidate in candidates for result in candidate.results]
    possible = means.clip(min(results), max(results))  # The model knows no bounds.
    for candidate, mean, error in zip(candidates, possible, errors, strict=True):
        candidate.estimate, candidate.error = float(mean), float(error)


class _Model:
    """An observation is one candidate's mean over a span of games that others played too."""

    def __init__(self, space: Space, candidates: Sequence[Candidate], paired: bool) -> None:
        ends = sorted({0, *(len(candidate.results) for candidate in candidates)})
        rows = [
            (index, start, end - start, np.mean(candidate.results[start:end]))
            for index, candidate in enumerate(candidates)
            for start, end in pairwise(ends)
            if end <= len(candidate.results)
        ]
        self._owners, starts, games, means = map(np.array, zip(*rows, strict=True))
        self._center, self._scale = means.mean(), means.std() or 1.0
        self._observed = (means - self._center) / self._scale
        worth = games * np.array([each.repeats.weight for each in candidates])[self._owners]
        noise = (_variance_of_a_game(candidates, paired) / self._scale**2 + 1e-6) / worth
        self._own_noise = np.diag(noise)
        self._deal_noise = np.equal.outer(starts, starts) * np.sqrt(np.outer(noise, noise))
        self._squared_distances = []
        for name, values in space.items():
            points = np.array([values.coordinates(each.params[name]) for each in candidates])
            self._squared_distances.append(((points[:, None] - points[None]) ** 2).sum(axis=2))

    def log_likelihood(self, hyperparameters: Sequence[float]) -> float:
        _, covariance = self._covariances(hyperparameters)
        misfit = self._observed @ np.linalg.solve(covariance, self._observed)
        return float(-(misfit + np.linalg.slogdet(covariance)[1]) / 2)

    def posterior(self, hyperparameters: Sequence[float]) -> tuple[Array, Array]:
        prior, covariance = self._covariances(hyperparameters)
        shared = prior[self._owners]
        weights = np.linalg.solve(covariance, shared)
        variances = np.maximum(np.diag(prior) - (weights * shared).sum(axis=0), 0)
        return self._center + self._scale * self._observed @ weights, self._scale * variances**0.5

    def _covariances(self, hyperparameters: Sequence[float]) -> tuple[Array, Array]:
        """Return those of the candidates' true values (Matérn 5/2), and of the observations."""
        signal_variance, nugget, deal_share, *length_scales = hyperparameters
        by_param = zip(self._squared_distances, length_scales, strict=True)
        squares = sum(squared / length_scale**2 for squared, length_scale in by_param)
        distance = np.sqrt(5 * squares)
        smooth = (1 + distance + distance**2 / 3) * np.exp(-distance)
        prior = signal_variance * ((1 - nugget) * smooth + nugget * np.eye(len(smooth))) + 1
        noise = deal_share * self._deal_noise + (1 - deal_share) * self._own_noise
        return prior, prior[np.ix_(self._owners, self._owners)] + noise


def _variance_of_a_game(candidates: Sequence[Candidate], paired: bool) -> float:
    """With pairs, it is the variance that would make independent games as noisy as those are."""
    samples = [means for each in candidates if (means := unit_means(each.results, paired))]
    squares = sum(np.var(means) * len(means) for means in samples)
    return float((2 if paired else 1) * squares / max(sum(len(each) - 1 for each in samples), 1))
