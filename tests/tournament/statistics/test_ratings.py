from itertools import combinations
from math import log

import numpy as np
import pandas as pd
import pytest

import arena
from arena.tournament.statistics.bradley_terry import fit
from arena.tournament.statistics.standings import wilson

ELO = 400 / log(10)
# The 1987 American League East, from the `baseball` data and the example output of the R
# package BradleyTerry2 (Turner and Firth): wins over each team, ability and standard error.
BASEBALL = {
    "Milwaukee": ([0, 7, 9, 7, 7, 9, 11], 1.5814, 0.3433),
    "Detroit": ([6, 0, 7, 5, 11, 9, 9], 1.4364, 0.3396),
    "Toronto": ([4, 6, 0, 7, 7, 8, 12], 1.2945, 0.3367),
    "New York": ([6, 8, 6, 0, 6, 7, 10], 1.2476, 0.3359),
    "Boston": ([6, 2, 6, 7, 0, 7, 12], 1.1077, 0.3339),
    "Cleveland": ([4, 4, 5, 6, 6, 0, 6], 0.6839, 0.3319),
    "Baltimore": ([2, 4, 1, 3, 1, 7, 0], 0, 0),
}


def games(*matches):
    rows = [
        (one, two, result)
        for one, two, *counts in matches
        for result, count in zip((1, 0.5, 0), counts, strict=True)
        for _ in range(count)
    ]
    return pd.DataFrame(rows, columns=["player_1", "player_2", "result"])


def elo(frame, **options):
    return arena.ratings(frame, **options).set_index("player").elo


def test_the_baseball_table_comes_out_to_four_decimals_in_any_order():
    season = games(
        *(
            (workers, other, wins, 0, 0)
            for workers, (row, _, _) in BASEBALL.items()
            for other, wins in zip(BASEBALL, row, strict=True)
        )
    )
    for frame in (season, season.sample(frac=1, random_state=0)):
        table = arena.ratings(frame, anchor="Baltimore", prior=0)
        assert list(table.columns) == ["player", "elo", "elo_se", "elo_low", "elo_high"]
        found = (table.set_index("player")[["elo", "elo_se"]] / ELO).round(4)
        assert list(found.itertuples()) == [
            (workers, *row[1:]) for workers, row in BASEBALL.items()
        ]


def test_a_match_gives_the_published_elo_difference():
    match = games(("new", "old", 136, 111, 96))
    assert elo(match, anchor="old", prior=0)["new"] == pytest.approx(40.70, abs=0.005)
    assert elo(match, anchor="old")["new"] == pytest.approx(40.70, abs=0.1)
    assert elo(match).sum() == pytest.approx(0, abs=1e-9)


def test_an_uneven_schedule_is_rated_by_who_was_met():
    ratings = elo(games(("a", "b", 300, 0, 100), ("b", "c", 3, 0, 1)), anchor="c", prior=0)
    assert ratings.to_dict() == pytest.approx({"a": 2 * ELO * log(3), "b": ELO * log(3), "c": 0})


def test_a_perfect_score_is_finite_only_with_the_prior():
    sweep = games(("a", "b", 0, 0, 10), ("b", "c", 5, 0, 5))
    assert np.isfinite(arena.ratings(sweep).iloc[:, 1:]).all(axis=None)
    with pytest.raises(ValueError, match="b, c lost no point"):
        arena.ratings(sweep, prior=0)
    with pytest.raises(ValueError, match="a lost no point"):
        arena.ratings(games(("a", "b", 3, 0, 0)), prior=0)


def test_a_long_ladder_of_sweeps_converges():
    size = 30
    points = np.triu(np.full((size, size), 1e6), 1)
    ability = fit(list(range(size)), points).ability
    assert (np.diff(ability) < -10).all()


@pytest.mark.parametrize(
    ("frame", "options", "why"),
    [
        (
            games(("a", "b", 1, 0, 1), ("c", "d", 1, 0, 1)),
            {},
            "No chain of games connects a, b with c, d",
        ),
        (games(), {}, "no games"),
        (games(("a", "a", 1, 0, 0)), {}, "both sides"),
        (games(("a", None, 1, 0, 0)), {}, "missing"),
        (games(("a", "b", 1, 0, 0)).assign(result=2), {}, "from 0 to 1"),
        (games(("a", "b", 1, 0, 0)).drop(columns="result"), {}, "no column result"),
        (games(("abel", "b", 1, 0, 1)), {"anchor": "able"}, 'Did you mean "abel"'),
        (games(("a", "b", 1, 0, 1)), {"prior": -1}, "prior"),
    ],
)
def test_what_cannot_be_rated_is_an_error_and_not_a_number(frame, options, why):
    with pytest.raises(ValueError, match=why):
        arena.ratings(frame, **options)


@pytest.mark.parametrize(("draws", "least", "most"), [(0, 0.93, 0.97), (0.5, 0.95, 1)])
@pytest.mark.slow
def test_the_intervals_hold_the_truth(draws, least, most):
    rng, truth = np.random.default_rng(1), np.array([-250, -60, 0, 90, 220])
    held = []
    for _ in range(600):
        points = np.zeros((5, 5))
        for i, j in combinations(range(5), 2):
            mean = 1 / (1 + np.exp((truth[j] - truth[i]) / ELO))
            drawn = draws * 2 * min(mean, 1 - mean)
            wins, ties, losses = rng.multinomial(
                40, [mean - drawn / 2, drawn, 1 - mean - drawn / 2]
            )
            points[i, j], points[j, i] = wins + ties / 2, losses + ties / 2
        table = fit(list("abcde"), points).table()
        held += list((table.elo_low <= truth) & (truth <= table.elo_high))
    assert least <= np.mean(held) <= most


def test_the_wilson_interval_equals_scipys():
    from scipy.stats import binomtest

    wins = pd.Series([0, 1, 81, 263])
    low, high = wilson(wins, pd.Series([263] * 4), [263] * 4)
    expected = [binomtest(n, 263).proportion_ci(method="wilson") for n in wins]
    assert np.allclose(np.column_stack([low, high]), expected)


def chain(players):
    """Each scores 999 of 1,000 against the next, which is a lead of 1,200 Elo."""
    names = [f"p{number:03}" for number in range(players)]
    return pd.DataFrame({"player_1": names[:-1], "player_2": names[1:], "result": 0.999})


def test_a_chain_that_spans_180000_elo_converges():
    elo = arena.ratings(chain(151), prior=0).elo
    assert list(-elo.diff().dropna()) == pytest.approx([400 * log(999, 10)] * 150)


def test_a_fit_that_does_not_converge_is_an_error(monkeypatch):
    monkeypatch.setattr("arena.tournament.statistics.bradley_terry._MAX_STEPS", 2)
    with pytest.raises(arena.ArenaError, match="did not converge"):
        arena.ratings(chain(3))


def four_seat_games(rng, truth, rounds):
    """Return a round robin in which each pair's odds are those of Bradley and Terry."""
    tables = np.repeat(list(combinations(range(len(truth)), 4)), rounds, axis=0)
    scores = truth[tables] / ELO + rng.gumbel(size=tables.shape)
    columns = [f"{kind}_{seat}" for kind in ("player", "score") for seat in range(1, 5)]
    return pd.DataFrame(dict(zip(columns, [*tables.T, *scores.T], strict=True)))


@pytest.mark.slow
@pytest.mark.parametrize("rounds", [4, 40])
def test_the_intervals_of_four_seat_games_hold_the_truth(rounds):
    rng, truth = np.random.default_rng(1), np.array([-250, -90, -30, 30, 120, 220])
    held = []
    for _ in range(500):
        table = arena.ratings(four_seat_games(rng, truth, rounds)).sort_values("player")
        held += list((table.elo_low <= truth) & (truth <= table.elo_high))
    assert 0.93 <= np.mean(held) <= 0.97


def test_larger_games_are_rated_as_their_pairs_and_points_go_before_scores():
    frame = pd.DataFrame([[*"abc", 3, 2, 2], [*"bca", 1, 5, 0]] * 3)
    frame.columns = [f"{kind}_{seat}" for kind in ("player", "score") for seat in (1, 2, 3)]
    as_pairs = games(("a", "b", 3, 0, 3), ("a", "c", 3, 0, 3), ("b", "c", 0, 3, 3))
    assert elo(frame).to_dict() == pytest.approx(elo(as_pairs).to_dict())
    assert elo(frame.assign(points_1=0, points_2=0.5, points_3=1)).idxmin() == "b"
    with pytest.raises(ValueError, match="no column score_3"):
        arena.ratings(frame.drop(columns="score_3"))
    with pytest.raises(ValueError, match="must be a number"):
        arena.ratings(frame.assign(score_2=np.nan))


def test_larger_games_that_all_end_alike_still_leave_doubt():
    frame = pd.DataFrame({"player_1": ["a"] * 6, "player_2": "b", "player_3": "c"})
    assert (arena.ratings(frame.assign(score_1=1, score_2=1, score_3=1)).elo_se > 40).all()
