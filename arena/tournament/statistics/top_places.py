"""A sequential test of who holds the top places, and where more games would help it most."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from math import erfc, sqrt
from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.tournament.statistics.bradley_terry import Array, Unrated, fit
from arena.tournament.statistics.circles import circle_through
from arena.tournament.statistics.evidence import Evidence
from arena.tournament.statistics.scale import ELO, Z95

ALPHA = 0.05
_SPENDING = 10
"""The test spends half of `ALPHA` on its first 10 looks."""
_LOSSES_TO_BE_OUT = 10
_LEAD_TO_CONFIRM, _LEVEL_GAMES_TO_CONFIRM = 2, 10
_CERTAIN = 30
"""Standard deviations. Beyond this, a doubt would round to zero."""
_DIGITS = 6
"""Rounding keeps the last bits of one machine's arithmetic out of the choice of games."""
_NORMAL = NormalDist()

Results = Iterable[tuple[Sequence[str], Sequence[float], Sequence[int]]]
"""Two players, with their points and their forfeits in some games against each other."""


class Place(NamedTuple):
    player: str
    rival: str | None
    """The player from whom it is least clearly separated, or `None` if no other is in the race."""
    superiority: float | None
    """The likelihood that those two are in the right order. `None` if it is not contested."""
    is_settled: bool


def top_places(
    names: list[str], results: Results, top: int, look: int, evidence: Evidence | None = None
) -> "TopPlaces | None":
    """`look` counts the times that the test has been made, with this one.

    With no `evidence`, it is the test of store versions 1 and 2: no weights, and no tie-break.
    """
    index = {name: number for number, name in enumerate(names)}
    points, forfeits, weights = np.zeros((3, len(names), len(names)))
    for players, own_points, own_forfeits in results:
        for seat in (0, 1):
            pair = index[players[seat]], index[players[1 - seat]]
            points[pair] += own_points[seat]
            forfeits[pair] += own_forfeits[seat]
            weights[pair] = evidence.weight(players) if evidence else 1
    try:
        return TopPlaces(names, points, forfeits, None if evidence is None else weights, top, look)
    except Unrated:
        return None


class TopPlaces:
    """Its matrices have a row for each top place, and a column for each player, best first."""

    def __init__(
        self,
        names: list[str],
        points: Array,
        forfeits: Array,
        weights: Array | None,
        top: int,
        look: int,
    ) -> None:
        weighted = points if weights is None else points * weights
        tie_break = np.zeros(len(names)) if weights is None else forfeits.sum(axis=1)
        model = fit(names, weighted)
        ability = model.ability.round(_DIGITS)
        order = np.lexsort((tie_break, -ability))
        by_rank = np.ix_(order, order)
        self.ratings = {names[number]: ELO * float(ability[number]) for number in order}
        self.looks = look
        # These shares of ALPHA add up to one over all looks, however many there will be.
        share = _SPENDING / ((look + _SPENDING - 1) * (look + _SPENDING))
        self.needed = 1 - ALPHA * share / 2
        """The superiority at which a comparison is settled."""
        self._threshold = _NORMAL.inv_cdf(self.needed)
        self._names = list(self.ratings)
        self._ranks = {name: rank for rank, name in enumerate(self._names)}
        self._games = (points + points.T)[by_rank]
        self._head_to_head = _head_to_head(weighted[by_rank])
        self._is_out = _is_out(points[by_rank], weighted[by_rank], forfeits[by_rank], top)
        self._evidence = self._compare(ability[order], model.covariance[by_rank], top)
        beats = self._head_to_head >= self._threshold
        self._circles = [circle for rank in range(top) if (circle := circle_through(beats, rank))]
        self._is_open = np.triu(self._evidence < self._threshold)
        self._is_unconfirmed = self._unconfirmed(points[by_rank], top)
        for circle in self._circles:  # No number of games puts these in order.
            for rank in (rank for rank in circle if rank < top):
                others = [other for other in circle if other != rank]
                self._evidence[rank, others] = self._evidence[rank, others].clip(max=0)
                self._is_open[rank, others] = self._is_unconfirmed[rank, others] = False

    def _compare(self, ability: Array, covariance: Array, top: int) -> Array:
        """Return the evidence that each two are in the right order, in standard deviations."""
        variances = covariance.diagonal()
        errors = np.sqrt((variances[:top, None] + variances - 2 * covariance[:top]).clip(1e-12))
        by_rating = abs(ability[:top, None] - ability) / errors
        ranks = np.arange(len(ability))
        direct = self._head_to_head[:top] * np.sign(ranks - ranks[:top, None])
        # Near a perfect score a rating's error says little, and the games between the two decide.
        # When those contradict the ratings, the ratings depend on who has met whom.
        evidence = np.where(direct < -Z95, direct, np.maximum(by_rating, direct))
        evidence[:, self._is_out] = evidence[self._is_out[:top]] = np.inf
        np.fill_diagonal(evidence, np.inf)
        return np.asarray(evidence.round(_DIGITS))

    def _unconfirmed(self, points: Array, top: int) -> NDArray[np.bool_]:
        """Mark the orders that rest on ratings alone, for the places that are nearly settled.

        Ratings assume that if A beats B and B beats C, then A beats C. In a circle, A could then
        be named the winner before it has met C, who beats it.
        """
        ranks = np.arange(len(points))
        lead = (points - points.T)[:top] * np.sign(ranks - ranks[:top, None])
        is_level = (lead >= 0) & (self._games[:top] >= _LEVEL_GAMES_TO_CONFIRM)
        is_confirmed = (lead >= _LEAD_TO_CONFIRM) | is_level | np.isinf(self._evidence)
        is_near = self._evidence.min(axis=1, keepdims=True) >= Z95
        return np.asarray(is_near & ~is_confirmed)

    @cached_property
    def places(self) -> list[Place]:
        places = []
        for rank, evidence in enumerate(self._evidence):
            rival = int(evidence.argmin())
            is_contested = not self._is_out[rank]
            is_clear = bool(evidence[rival] >= self._threshold)
            places.append(
                Place(
                    self._names[rank],
                    self._names[rival] if np.isfinite(evidence[rival]) else None,
                    _NORMAL.cdf(evidence[rival]) if is_contested else None,
                    is_contested and is_clear and not self._is_unconfirmed[rank].any(),
                )
            )
        return places

    @property
    def state(self) -> Literal["settled", "open", "circle", "uncontested"]:
        """Only while it is open could more games settle more."""
        if all(place.is_settled for place in self.places):
            return "settled"
        if self._is_open.any() or self._is_unconfirmed.any():
            return "open"
        return "circle" if self._circles else "uncontested"

    @property
    def circle(self) -> list[str]:
        """The first players around a top place of whom each clearly beats the next, if any."""
        return [self._names[rank] for rank in next(iter(self._circles), [])]

    def allocate(self, meetings: int) -> Counter[tuple[str, ...]]:
        """Share out this many meetings, or none unless it is open. Each pair is in name order."""
        shares = Counter[tuple[str, ...]]()
        if self.state != "open":
            return shares
        left = meetings
        for other, rank in np.argwhere(self._is_unconfirmed.T):  # The best opponents come first.
            share = min(2 + int(self._games[rank, other]) // 2, left)
            shares[self._pair(rank, other)] += share
            left -= share

        # A stage's size is fixed, so with no open pair the closest of the others get the rest.
        is_compared = np.triu(np.isfinite(self._evidence))
        higher, lower = np.nonzero(self._is_open if self._is_open.any() else is_compared)
        doubts = [erfc(min(z, _CERTAIN) / sqrt(2)) for z in self._evidence[higher, lower]]
        running = np.cumsum(np.sqrt(doubts))  # The root leaves some games for the clearer pairs.
        rounded = np.diff((left * running / running[-1]).round(_DIGITS).round(), prepend=0)
        for n in np.flatnonzero(rounded):
            shares[self._pair(higher[n], lower[n])] += int(rounded[n])
        return +shares

    def _pair(self, rank: int, other: int) -> tuple[str, ...]:
        return tuple(sorted([self._names[rank], self._names[other]]))

    def games_between(self, one: str, other: str) -> int:
        return round(float(self._games[self._ranks[one], self._ranks[other]]))


def _head_to_head(points: Array) -> Array:
    """Return the signed root of the likelihood ratio that the row is better than the column."""
    games = (points + points.T).clip(1e-9)
    own = points * np.log((2 * points / games).clip(1e-300))
    return np.asarray(np.sign(points - points.T) * np.sqrt(2 * (own + own.T).clip(0)))


def _is_out(points: Array, weighted: Array, forfeits: Array, top: int) -> NDArray[np.bool_]:
    """Mark the players who always lose or always forfeit, unless the opponent forfeits first."""
    own, others = forfeits.sum(axis=1), forfeits.sum(axis=0)
    losses, beaten_by = points.sum(axis=0), (points > 0).sum(axis=0)
    never_scores = points.sum(axis=1) == others
    # The third best may lose every game too, if it has met only the best two.
    has_lost_enough = weighted.sum(axis=0).round(_DIGITS) >= _LOSSES_TO_BE_OUT
    always_loses = has_lost_enough & (beaten_by >= min(top, len(points) - 1))
    always_forfeits = (own == losses) & (own >= others) & (own + others >= _LOSSES_TO_BE_OUT)
    return np.asarray(never_scores & (always_loses | always_forfeits))
