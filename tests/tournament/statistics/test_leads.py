from itertools import combinations
from math import inf

import numpy as np
import pytest

from arena.tournament.statistics import leads
from arena.tournament.statistics.bradley_terry import Finishes, fit
from arena.tournament.statistics.leads import rating_leads
from arena.tournament.statistics.scale import ELO

# The shipped tournament: the row's points against the column.
CUP = np.array(
    [
        [0, 52, 60, 60, 60],
        [8, 0, 59, 59, 60],
        [0, 1, 0, 60, 60],
        [0, 1, 0, 0, 60],
        [0, 0, 0, 0, 0],
    ],
    float,
)
NAMES = ["champion", "bayes", "deducer", "scatter", "random"]


def lead(wins, losses):
    [found] = rating_leads(fit(["a", "b"], np.array([[0.0, wins], [losses, 0]])), ["a", "b"])
    return found


def test_a_lead_is_sure_although_the_two_ratings_intervals_overlap():
    model = fit(NAMES, CUP)
    table, found = model.table(), rating_leads(model, NAMES)
    assert table.elo_low[0] < table.elo_high[1]
    assert found[0] == pytest.approx((327, 327 - 127, 327 + 127), abs=1)
    assert [each.is_significant for each in found] == [True] * 4
    assert [each.high == inf for each in found] == [False, False, False, True]


@pytest.mark.parametrize(
    ("wins", "losses", "is_significant"),
    [(10, 0, True), (7, 0, True), (5, 0, False), (8, 2, False), (55, 45, False), (62, 38, True)],
)
def test_neighbors_are_separated_only_by_enough_evidence(wins, losses, is_significant):
    assert lead(wins, losses).is_significant == is_significant


@pytest.mark.parametrize("wins", [4, 10, 60, 5000])
def test_a_perfect_score_has_a_limit_just_below_the_exact_binomial_one(wins):
    share = 0.025 ** (1 / wins)  # Clopper and Pearson's.
    exact = ELO * np.log(share / (1 - share))
    assert exact - 90 < lead(wins, 0).low < exact
    assert lead(0, wins) == pytest.approx((-lead(wins, 0).value, -inf, -lead(wins, 0).low))


@pytest.mark.slow
def test_the_limit_is_that_of_a_general_optimizer():
    from scipy.optimize import minimize

    model = fit(NAMES, CUP)
    gap = rating_leads(model, NAMES)[-1].low / ELO

    def loss(ability):
        return (model.points * np.logaddexp(0, ability - ability[:, None])).sum()

    held = minimize(lambda top: loss(np.array([*top, gap, 0])), np.zeros(3))
    assert held.fun - loss(model.ability) == pytest.approx(np.log(40), abs=0.001)


def test_two_who_only_ever_won_have_no_limit_either_way():
    model = fit(list("abc"), np.array([[0, 0, 9.0], [0, 0, 3], [0, 0, 0]]))
    assert rating_leads(model, list("ab"))[0][1:] == (-inf, inf)


def test_a_player_with_no_rating_has_no_lead():
    assert np.isnan(rating_leads(fit(NAMES, CUP), ["bayes", "late"])).all()


def test_a_large_field_profiles_its_widest_gaps_and_is_more_cautious_about_the_rest(monkeypatch):
    model = fit(list("abc"), np.array([[0, 8.0, 0], [0, 0, 9], [0, 0, 0]]))
    exact = rating_leads(model, list("abc"))
    monkeypatch.setattr(leads, "_PROFILE_BUDGET", 3**3)
    narrower, wider = rating_leads(model, list("abc"))
    assert wider == exact[1]
    assert narrower.low < 0 < exact[0].low


@pytest.mark.parametrize("games", [4, 40])
@pytest.mark.slow
def test_the_intervals_hold_the_true_leads(games):
    rng, truth, held = np.random.default_rng(1), np.array([600, 220, 90, 0, -500]), []
    for _ in range(120):
        points = np.zeros((5, 5))
        for i, j in combinations(range(5), 2):
            points[i, j] = rng.binomial(games, 1 / (1 + np.exp((truth[j] - truth[i]) / ELO)))
            points[j, i] = games - points[i, j]
        found = rating_leads(fit(NAMES, points), NAMES)
        held += [f.low <= gap <= f.high for f, gap in zip(found, -np.diff(truth), strict=True)]
    assert 0.93 <= np.mean(held) <= 0.98


def test_a_sweep_at_a_table_of_four_is_weaker_evidence_than_its_pairs_alone():
    names, games = list("abcd"), 7
    model = fit(names, np.triu(np.full((4, 4), float(games)), 1))
    seats, points = np.tile(range(4), (games, 1)), np.tile([1, 2 / 3, 1 / 3, 0], (games, 1))
    finishes = Finishes(seats, points, teams=seats, weights=np.ones(games))
    assert rating_leads(model, names)[0].is_significant
    assert not rating_leads(model.clustered([finishes]), names)[0].is_significant


def test_four_times_the_games_confirm_a_lead_of_half_its_margin():
    assert leads.Lead(10, -10, 30).more_games == 4
    assert leads.Lead(0, -10, 10).more_games == leads.Lead(5, -inf, inf).more_games == inf


@pytest.mark.parametrize(
    ("anchor", "bounds"), [(None, ["random"]), ("bayes", ["random"]), ("random", NAMES[:4])]
)
def test_a_rating_is_a_bound_if_one_side_took_every_point(anchor, bounds):
    assert fit(NAMES, CUP).bounds(anchor) == bounds


def test_after_a_sweep_between_two_both_ratings_are_bounds():
    assert fit(["a", "b"], np.array([[0, 3.0], [0, 0]])).bounds() == ["a", "b"]
    assert fit(["a", "b"], np.array([[0, 2.5], [0.5, 0]])).bounds() == []
