from math import log
from random import Random
from statistics import NormalDist

import pandas as pd
import pytest

from arena.tournament.statistics.evidence import Evidence
from arena.tournament.statistics.scale import ELO
from arena.tournament.statistics.standings import wilson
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


@pytest.mark.slow
@pytest.mark.parametrize(("luck", "has_chance"), [(0.7, True), (0.7, False), (-0.7, False)])
def test_with_paired_deals_and_with_openings_the_intervals_hold_the_truth(luck, has_chance):
    rng, strengths, games, fields = Random(1), {"a": 0.2, "b": 0}, 60, 600
    rate = NormalDist().cdf(0.2)
    elo, leads, scores, wins, worth = ELO * log(rate / (1 - rate)), 0, 0, [], []
    for _ in range(fields):
        run = estimated(AB, games, lucky_deals(rng, strengths, luck, False, has_chance), True)
        leads += run.leads[0].low <= (elo if run.order[0] == "a" else -elo) <= run.leads[0].high
        wins.append(sum(record.winner == "a" for record in run.records))
        worth.append(run.evidence.games_behind_win_rate("a", games))
        play = lucky_deals(rng, strengths, luck, True, has_chance)
        run = estimated(AB, games, play, True, "score")
        scores += run.leads[0].low <= (0.4 if run.order[0] == "a" else -0.4) <= run.leads[0].high
    low, high = wilson(pd.Series(wins), pd.Series([games] * fields), worth)
    for held in (leads, scores, ((low <= rate) & (rate <= high)).sum()):
        assert 0.93 <= held / fields <= 0.97
