"""The search and its estimates, with simulated games, so that the best setting is known."""

from random import Random

import pytest

from arena.authoring.tuning.candidates import Candidate, Status
from arena.authoring.tuning.estimates import estimate
from arena.authoring.tuning.search import Search
from arena.authoring.tuning.space import Choices, Range

SQUARE = {"x": Range(0.0, 1.0), "y": Range(0.0, 1.0)}


def bowl(x, y):
    return -2000 * ((x - 0.25) ** 2 + (y - 0.62) ** 2)


def searched(space, elo, games, seed=1):
    search, rng = Search(space, games, 2, str(seed), {}), Random(seed)

    def play(candidates, total):
        for each in candidates:
            rating, more = elo(**each.params), total - len(each.results)
            chance = 0 if rating is None else 1 / (1 + 10 ** (-(rating + 150) / 400))
            each.results += [float(rng.random() < chance) for _ in range(more)]
            each.forfeits = len(each.results) * (rating is None)

    search.run(play)
    assert search.played <= games
    return search


@pytest.mark.slow
def test_it_comes_near_the_best_and_hopeless_settings_get_few_games_and_finalists_many():
    """`benchmarks/tuning.py` measures how near, over many seeds."""
    search = searched(SQUARE, bowl, 3000)
    assert bowl(**search.choose().params) > -40
    hopeless = [each for each in search.candidates if bowl(**each.params) < -500]
    assert {each.status for each in hopeless} == {Status.DROPPED}
    assert 8 * max(len(each.results) for each in hopeless) < len(search.choose().results)
    assert search.played > 2980


def test_a_setting_that_is_proposed_again_is_one_trial_and_whole_numbers_stay_whole():
    space = {"depth": Range(1, 3), "mode": Choices(("a", [1]))}
    search = searched(space, lambda depth, mode: -200 * abs(depth - 2) - 200 * (mode == "a"), 600)
    assert repr(search.choose().params) == "{'depth': 2, 'mode': [1]}"
    assert len(search.candidates) <= 6


def test_every_choice_is_tried_first():
    search = searched({"n": Choices(tuple(range(11)))}, lambda n: 0, 300)
    assert [each.params["n"] for each in search.candidates] == list(range(11))


def test_the_choice_is_among_the_finalists():
    search = Search({"n": Choices((1, 2))}, 100, 2, "1", {})
    search.candidates = [
        Candidate(1, {"n": 1}, Status.DROPPED, [1.0, 1.0, 0.0] * 30),
        Candidate(2, {"n": 2}, Status.FINALIST, [1.0, 0.0, 0.0] * 30),
    ]
    assert ([each.number for each in search.refit()], search.choose().number) == ([1, 2], 2)


def test_settings_that_fail_are_avoided_and_never_chosen():
    search = searched({"x": Range(0.0, 1.0)}, lambda x: None if x > 0.5 else 400 * x - 200, 800)
    failed = [each for each in search.candidates if each.status is Status.FAILED]
    assert failed == [each for each in search.candidates if each.params["x"] > 0.5]
    assert 0 < len(failed) < len(search.candidates) / 2
    assert 0.3 < search.choose().params["x"] <= 0.5


def test_it_gives_up_when_every_setting_fails():
    search = searched(SQUARE, lambda x, y: None, 100_000)
    assert (search.choose(), len(search.candidates)) == (None, 24)


def test_no_estimate_is_beyond_a_perfect_score():
    trials = [Candidate(0, {"x": n / 10}, results=[float(n > 2)] * 9 + [1.0]) for n in range(11)]
    estimate({"x": Range(0.0, 1.0)}, trials)
    assert max(each.estimate for each in trials) == 1


def test_a_lucky_trial_among_poor_neighbors_is_not_the_best():
    def trial(x, wins, games):
        return Candidate(
            0, {"x": x}, results=[float(n * wins % games < wins) for n in range(games)]
        )

    lucky, steady = trial(0.1, 8, 10), trial(0.8, 130, 200)
    others = [trial(n / 20, round(40 * (0.2 + n / 40)), 40) for n in range(21)]
    estimate({"x": Range(0.0, 1.0)}, [lucky, steady, *others])
    assert lucky.mean > steady.mean
    assert (lucky.estimate, steady.estimate) == pytest.approx((0.28, 0.62), abs=0.06)
    assert steady.error < lucky.error


def test_deals_that_were_lucky_for_everyone_do_not_flatter_those_who_played_no_others():
    rng = Random(1)
    luck = [(-1) ** deal + 0.8 * (deal < 10) for deal in range(100)]

    def trial(skill, games):
        results = [skill + each + rng.gauss(0, 0.05) for each in luck[:games]]
        return Candidate(0, {"skill": skill}, results=results)

    trials = [trial(n / 10, games=10 if n < 4 else 100) for n in range(7)]
    estimate({"skill": Range(0.0, 1.0)}, trials)
    assert trials[0].mean > trials[-1].mean
    gains = [each.estimate - trials[0].estimate for each in trials]
    assert gains == pytest.approx([each.params["skill"] for each in trials], abs=0.1)
