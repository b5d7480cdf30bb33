"""One player's lead over another, with its 95% interval."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from math import inf, isinf, log, nan
from typing import NamedTuple

import numpy as np

from arena.tournament.statistics import bradley_terry
from arena.tournament.statistics.bradley_terry import Fit, Unrated
from arena.tournament.statistics.scale import ELO, Z95

# A perfect score is the most extreme result, so its likelihood is also its one-sided p-value.
_LOG_LIKELIHOOD_DROP = -log(0.025)
_PROFILE_BUDGET = 10**7  # Profiles × players³, since each one fits the model several times.
_MAX_STEPS, _MAX_STEP = 30, 4.0


class Lead(NamedTuple):
    """An end of the interval is infinite if the games set no limit there."""

    value: float = nan
    low: float = nan
    high: float = nan

    @property
    def is_significant(self) -> bool:
        return self.low > 0

    @property
    def is_exact_tie(self) -> bool:
        """Whether the two always scored alike, so that more games would not separate them."""
        return self.low == self.high == 0

    @property
    def more_games(self) -> float:
        """How many times the games it would take to confirm a lead of the present size."""
        return (1 - self.low / self.value) ** 2 if self.value > 1e-6 * abs(self.low) else inf


def rating_leads(model: Fit, ranking: Sequence[str]) -> list[Lead]:
    """Return the lead in Elo of each player over the next."""
    index = {name: number for number, name in enumerate(model.names)}
    pairs = list(pairwise(map(index.get, ranking)))
    leads = [
        Lead() if i is None or j is None else _by_standard_error(model, i, j) for i, j in pairs
    ]
    # Near a perfect score the standard error grows faster than the gap, and would call 10 to 0
    # unclear. A large field has time only for the widest gaps, and the others keep that caution.
    one_sided = [n for n, lead in enumerate(leads) if isinf(lead.low) != isinf(lead.high)]
    one_sided.sort(key=lambda n: -abs(leads[n].value))
    for n in one_sided[: _PROFILE_BUDGET // len(index) ** 3]:
        ahead, behind = index[ranking[n]], index[ranking[n + 1]]
        with suppress(Unrated):
            if isinf(leads[n].high):
                leads[n] = leads[n]._replace(low=ELO * _least_gap(model, ahead, behind))
            else:
                leads[n] = leads[n]._replace(high=-ELO * _least_gap(model, behind, ahead))
    return leads


def _by_standard_error(model: Fit, i: int, j: int) -> Lead:
    gap = ELO * float(model.ability[i] - model.ability[j])
    margin = ELO * Z95 * float(np.sqrt(model.variances(j)[i]))
    chains = model.chains
    return Lead(gap, gap - margin if chains[i, j] else -inf, gap + margin if chains[j, i] else inf)


def _least_gap(model: Fit, i: int, j: int) -> float:
    """Return the lower limit of a gap in log-odds, from its profile likelihood."""
    points, ability = model.points, model.ability.copy()
    target = bradley_terry.likelihood(points, ability) - model.design_effect * _LOG_LIKELIHOOD_DROP
    # The profile is concave, so Newton's method converges from any start below its peak.
    step = -_MAX_STEP
    for _ in range(_MAX_STEPS):
        ability[model.chains[:, i]] += step  # Those above `i` move with it, as a first guess.
        ability = bradley_terry.maximize(points, ability, fixed_gap=(i, j))
        slope = bradley_terry.gradient(points, ability)[i]
        step = max((target - bradley_terry.likelihood(points, ability)) / slope, -_MAX_STEP)
        if abs(step) < 1e-3:
            return float(ability[i] - ability[j] + step)
    raise Unrated("The profile did not converge.")
