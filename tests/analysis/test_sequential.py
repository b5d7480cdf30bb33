from functools import cache
from math import isfinite
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arena
from arena.results.verdict import scoreline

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
    assert "Elo +0 ± 40" in scoreline(arena.sprt(0, 30, 0))[0]
    assert str(arena.sprt(0, 30, 0).elo) == "0.0"
    assert arena.sprt(1, 29, 0).elo_error >= arena.sprt(0, 30, 0).elo_error


@pytest.mark.parametrize(("wins", "losses"), [(10, 0), (0, 0), (3, 7), (520, 470), (5100, 5000)])
def test_the_chance_of_being_stronger_is_that_of_the_beta_posterior(wins, losses):
    from scipy.stats import beta

    expected = beta.sf(0.5, wins + 1, losses + 1)
    assert arena.sprt(wins, 4, losses).chance_stronger == pytest.approx(expected, rel=1e-4)
