from functools import cache
from math import isfinite
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arena
from arena.tournament.statistics.sequential import Scores

COUNT = st.integers(0, 10**6)


def test_it_gives_the_figures_that_fastchess_publishes():
    test = arena.sprt(wins=21404, draws=40708, losses=21184, elo0=0.5, elo1=2.5)
    assert [round(x, 2) for x in (test.llr, test.lower, test.upper)] == [-1.57, -2.94, 2.94]
    assert test.verdict is None
    match = arena.sprt(136, 111, 96)
    assert (round(match.elo, 2), round(match.elo_error, 2)) == (40.70, 30.43)


@pytest.mark.parametrize(
    ("counts", "verdict"),
    [((999, 0, 0), "H1"), ((0, 0, 999), "H0"), ((0, 999, 0), "H0"), ((0, 0, 0), None)],
)
def test_one_sided_matches_are_finite(counts, verdict):
    test = arena.sprt(*counts)
    assert isfinite(test.llr) and isfinite(test.elo)
    assert test.verdict == verdict


@given(COUNT, COUNT, COUNT, st.floats(-500, 500), st.floats(0.1, 500))
def test_it_is_the_same_seen_from_the_other_side(wins, draws, losses, elo0, width):
    mine = arena.sprt(wins, draws, losses, elo0, elo0 + width).llr
    theirs = arena.sprt(losses, draws, wins, -elo0 - width, -elo0).llr
    assert mine == pytest.approx(-theirs, rel=1e-4, abs=1e-3)


@pytest.mark.parametrize("counts", [(30, 5, 2), (3, 50, 9), (1, 1, 40)])
def test_the_ratio_equals_a_brute_force_search(counts):
    def best(elo):
        mean = 1 / (1 + 10 ** (-elo / 400))
        draw = np.linspace(0, 2 * min(mean, 1 - mean), 200_001)[1:-1]
        return (counts @ np.log([mean - draw / 2, draw, 1 - mean - draw / 2])).max()

    assert arena.sprt(*counts, -80, 150).llr == pytest.approx(best(150) - best(-80), abs=1e-5)


@cache  # The simulated matches pass through the same counts again and again.
def verdict_after(wins, draws, losses):
    return arena.sprt(wins, draws, losses, elo0=0, elo1=60).verdict


@pytest.mark.parametrize(
    ("elo", "wrong", "drawn"), [(0, "H1", 0), (60, "H0", 0), (0, "H1", 0.4), (60, "H0", 0.4)]
)
@pytest.mark.slow
def test_error_rates_are_near_alpha_and_beta(elo, wrong, drawn):
    rng, mean = Random(1), 1 / (1 + 10 ** (-elo / 400))
    verdicts = []
    for _ in range(500):
        counts = [0, 0, 0]
        while not (verdict := verdict_after(*counts)):
            luck = rng.random()
            counts[(luck > mean - drawn / 2) + (luck > mean + drawn / 2)] += 1
        verdicts.append(verdict)
    assert 0.02 <= verdicts.count(wrong) / 500 <= 0.075


@pytest.mark.parametrize(
    "options", [{"wins": -1}, {"elo1": 0}, {"alpha": 0}, {"elo0": float("nan")}]
)
def test_a_meaningless_test_is_refused(options):
    with pytest.raises(ValueError, match="must be"):
        arena.sprt(**{"wins": 1, "draws": 1, "losses": 1, **options})


def test_draws_alone_give_no_negative_zero_and_an_honest_interval():
    # If 11.6% of its games were wins, 2.5% of 30-game matches would still be all draws.
    assert round(arena.sprt(0, 30, 0).elo_error) == 40
    assert str(arena.sprt(0, 30, 0).elo) == "0.0"
    assert arena.sprt(1, 29, 0).elo_error >= arena.sprt(0, 30, 0).elo_error


@pytest.mark.parametrize(("wins", "losses"), [(10, 0), (0, 0), (3, 7), (520, 470), (5100, 5000)])
def test_the_chance_of_being_stronger_is_that_of_the_beta_posterior(wins, losses):
    from scipy.stats import beta

    expected = beta.sf(0.5, wins + 1, losses + 1)
    assert arena.sprt(wins, 4, losses).chance_stronger == pytest.approx(expected, rel=1e-4)


def test_pairs_give_the_figure_in_fastchesss_tests():
    test = arena.sprt(pairs=[223, 9863, 21279, 10037, 246], elo0=0.5, elo1=2.5)
    assert (round(test.llr, 2), test.verdict) == (-3.07, "H0")
    assert test.wins + test.draws + test.losses == 2 * 41_648


def test_pairs_that_always_go_alike_are_worth_as_many_single_games():
    pairs, games = arena.sprt(pairs=[40, 0, 0, 0, 60]), arena.sprt(60, 0, 40)
    for figure in ("llr", "elo", "elo_error", "chance_stronger"):
        assert getattr(pairs, figure) == pytest.approx(getattr(games, figure), rel=1e-3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pairs": [1, 2, 3]}, "five counts"),
        ({"pairs": 5}, "five counts"),
        ({"pairs": [1, 2, 3, 4, -1]}, "zero or more"),
        ({"pairs": "abcde"}, "must be numbers"),
        ({"pairs": [1] * 5, "wins": 3}, "either pairs"),
    ],
)
def test_pairs_that_are_not_five_counts_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        arena.sprt(**options)


def test_on_wins_and_losses_normalized_elo_is_nearly_the_usual_one():
    scores, points = Scores(2000, 0.05, 1 - 0.05**2, 1), arena.sprt(1050, 0, 950)
    assert scores.elo() == pytest.approx(points.elo, rel=0.01)
    assert scores.elo_error() == pytest.approx(points.elo_error, rel=0.01)
    assert scores.llr(0, 20) == pytest.approx(points.llr, rel=0.01)


def test_the_score_test_does_not_depend_on_the_size_of_a_chip():
    assert Scores(90, 0.3, 2, 2.09).llr(0, 20) == pytest.approx(
        Scores(90, 30, 2e4, 20900).llr(0, 20)
    )


def test_a_few_level_pairs_decide_nothing_and_many_give_h0():
    assert Scores(5, 0, 0, 4).llr(0, 20) > -0.1
    assert Scores(100, 0, 0, 4).llr(0, 20) < -2.95


def test_even_at_a_large_lead_a_pair_is_worth_two_games_unless_they_go_alike():
    unpaired = Scores(400, 0.5, 0.75, 1).llr(0, 20)
    assert Scores(200, 0.5, 0.25, 1).llr(0, 20) == pytest.approx(2 * unpaired / 1.5, rel=0.02)
    assert Scores(200, 0.5, 0.75, 1).llr(0, 20) == pytest.approx(unpaired / 2, rel=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("pair_variance", [None, 0.1])
@pytest.mark.parametrize(("elo", "wrong"), [(0, "H1"), (60, "H0")])
def test_the_score_tests_error_rates_are_near_alpha_and_beta(elo, wrong, pair_variance):
    """Scores are skewed, as in poker, and a game's standard deviation is 1."""
    rng, mean, verdicts = np.random.default_rng(1), elo * np.log(10) / 800, []
    for _ in range(400):
        values = mean + (rng.gamma(4, 0.5, 3000) - 2) * (pair_variance or 1) ** 0.5
        for units, (total, squares) in enumerate(np.cumsum([values, values**2], axis=1).T, 1):
            variance = max(squares / units - (total / units) ** 2, 0)
            game_square = 1 + mean**2 if pair_variance else squares / units
            if abs(llr := Scores(units, total / units, variance, game_square).llr(0, 60)) > 2.94:
                break
        verdicts.append("H1" if llr > 0 else "H0")
    assert 0.005 <= verdicts.count(wrong) / 400 <= 0.075
