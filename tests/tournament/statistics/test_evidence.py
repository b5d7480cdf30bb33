from collections import Counter
from random import Random
from statistics import fmean, stdev

import pytest

from arena.tournament.statistics.evidence import Evidence
from arena.tournament.statistics.scale import ELO
from made_up import estimated, lucky_deals

AB = "a", "b"


def paired(results, **options):
    return Evidence({}, {AB: results}, **{"has_unpaired_games": False, **options})


def test_a_pair_whose_games_always_go_alike_is_worth_one_game():
    assert paired({(1, 1): 30, (0, 0): 20}).weight(AB) == pytest.approx(0.5, rel=0.02)
    assert paired({(1, 1): 30}).weight(AB) == paired({(1, 0): 1}).weight(AB) == 0.5


def test_independent_games_are_worth_as_much_as_unpaired_ones():
    results = dict.fromkeys([(0, 0), (0, 1), (1, 0), (1, 1)], 100)
    assert paired(results).weight(AB) == pytest.approx(1, rel=0.02)


def test_pairs_that_the_deal_decides_say_much_of_the_players_and_little_of_the_seats():
    evidence = paired({(1, 0): 45, (0, 1): 45, (1, 1): 5, (0, 0): 5})
    assert evidence.weight(AB) == pytest.approx(5, rel=0.1)
    assert evidence.games_behind_win_rate("b", 200) == pytest.approx(1000, rel=0.1)
    assert evidence.games_behind_seat_share(0, 200) == pytest.approx(111, rel=0.1)


def test_beside_unpaired_games_pairing_narrows_nothing():
    assert paired({(1, 0): 100}, has_unpaired_games=True).weight(AB) == 1


def test_draws_do_not_make_a_win_rate_look_surer():
    evidence = paired({(0.5, 0.5): 160, (1, 0.5): 20, (0.5, 1): 20})
    assert evidence.weight(AB) > 2
    assert evidence.games_behind_win_rate("a", 400) == pytest.approx(400, rel=0.15)


@pytest.mark.parametrize(("luck", "has_chance"), [(0.7, True), (0.7, False), (-0.7, False)])
@pytest.mark.slow
def test_with_paired_deals_and_with_openings_the_intervals_follow_the_pairs_spread(
    luck, has_chance
):
    """`python -m benchmarks intervals` counts how often they hold the truth."""
    games = 400

    def estimate(rank_by, value):
        """Return the run, and a's mean and standard error when each pair is one sample."""
        play = lucky_deals(Random(1), {"a": 0.2, "b": 0}, luck, rank_by == "score", has_chance)
        run, pairs = estimated(AB, games, play, True, rank_by), Counter()
        for record in run.records:
            pairs[record.pair] += value(record)[record.players.index("a")] / 2
        return run, fmean(pairs.values()), stdev(pairs.values()) / len(pairs) ** 0.5

    def margin(run):
        return (run.leads[0].high - run.leads[0].low) / 2

    run, rate, error = estimate("wins", lambda record: record.points)
    variance = rate * (1 - rate)
    assert margin(run) == pytest.approx(1.96 * error * ELO / variance, rel=0.05)
    worth = run.evidence.games_behind_win_rate("a", games)
    assert worth == pytest.approx(variance / error**2, rel=0.05)
    run, _, error = estimate("score", lambda record: record.scores)
    assert margin(run) == pytest.approx(1.96 * 2 * error, rel=0.05)
