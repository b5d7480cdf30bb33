from itertools import permutations

import numpy as np
import pytest

from arena.tournament.statistics.mean_scores import Lineups, mean_scores
from arena.tournament.statistics.scale import t95

NAMES = list("abcd")


def estimate(scores_by_lineup, names=NAMES):
    """Each lineup has a row of scores for each of its games."""
    scores = [np.array(rows, float) for rows in scores_by_lineup.values()]
    lineups = Lineups(
        np.array(list(scores_by_lineup)),
        np.array([len(rows) for rows in scores], float),
        np.array([rows.sum(axis=0) for rows in scores]),
        np.array([rows.T @ rows for rows in scores]),
        *np.outer([1, 0, 1], np.ones(len(scores))),
    )
    return mean_scores(names, lineups)


@pytest.mark.slow
@pytest.mark.parametrize(("seats", "games"), [(2, 2), (2, 15), (3, 2)])
def test_intervals_and_leads_hold_the_truth_though_opponents_and_seats_differ_far_more(
    seats, games
):
    rng = np.random.default_rng(2)
    truth = {lineup: rng.normal(0, 50, seats) for lineup in permutations(range(4), seats)}
    means = estimate({lineup: [row] * 2 for lineup, row in truth.items()}).means
    truth = {lineup: row - means[list(lineup)] for lineup, row in truth.items()}  # All are equal.
    held, separated = [], []
    for _ in range(1000):
        noise = rng.normal(size=(len(truth), games, seats))
        noise -= noise.mean(axis=2, keepdims=True)  # As in a zero-sum game.
        model = estimate({key: row + n for (key, row), n in zip(truth.items(), noise, strict=True)})
        held += list(abs(model.means) <= model.margins())
        separated.append(model.lead("a", "b").is_significant or model.lead("b", "a").is_significant)
    assert 0.93 <= np.mean(held) <= 0.97
    assert 0.025 <= np.mean(separated) <= 0.07


@pytest.mark.slow
def test_with_one_lineup_it_is_students_interval_and_the_paired_test():
    from scipy import stats

    rows = np.array([[3, 1], [5, 2], [4, 4], [9, 3], [6, 6]])
    model = estimate({(0, 1): rows}, ["a", "b"])
    assert model.margins() == pytest.approx(stats.t.ppf(0.975, 4) * stats.sem(rows), rel=0.002)
    paired = stats.ttest_rel(*rows.T).confidence_interval()
    assert model.lead("a", "b") == pytest.approx((2.2, *paired), abs=0.01)
    degrees = [1, 1.3, 1.7, 2, 2.5, 3, 10, 1000]
    assert [*map(t95, degrees)] == pytest.approx(stats.t.ppf(0.975, degrees), rel=0.01)


def test_scores_that_never_vary_have_no_error_even_as_fractions():
    model = estimate({(0, 1): [[0.1, 700.7]] * 7, (1, 0): [[1 / 3, 9.9]] * 11}, ["a", "b"])
    lead = model.lead("b", "a")
    assert (list(model.margins()), lead.high - lead.low, lead.is_significant) == ([0, 0], 0, True)


def test_seat_orders_with_one_game_each_are_one_stratum():
    model = estimate({(0, 1): [[4, 0]], (1, 0): [[0, 2]]}, ["a", "b"])
    assert list(model.margins()) == pytest.approx([12.7062, 0], abs=0.001)
    assert not model.has_single_games


def test_players_who_met_once_get_the_plain_standard_error_or_none():
    model = estimate({(0, 1): [[2, 0]], (0, 2): [[6, 1]]})
    assert (model.covariance[0, 0], model.has_single_games) == (pytest.approx(4), True)
    assert np.isnan(model.margins()[1:]).all()
    assert not model.lead("a", "b").is_significant
