import pandas as pd

from arena.results.summary import Summary
from arena.tournament.formats.gauntlet import Gauntlet
from arena.tournament.formats.round_robin import RoundRobin
from simulated import SimulatedRun, by_name, names, printed, saved

BASELINES = frozenset({"p00", "p03"})


def test_its_games_are_the_round_robins_for_those_pairs_in_the_same_order():
    def schedule(kind):
        return sorted(
            pairing for pairing, _ in SimulatedRun(kind, names(6), by_name).games.values()
        )

    own = schedule(Gauntlet(25, BASELINES))
    assert [game.game for game in own] == list(range(1, 4 * 2 * 25 + 1))
    assert [game[1:] for game in own] == [
        game[1:] for game in schedule(RoundRobin(25)) if len(BASELINES & {*game.players}) == 1
    ]


def test_baselines_are_listed_last_with_no_place_and_head_the_columns():
    run = saved(SimulatedRun(Gauntlet(2, BASELINES), names(5), by_name))
    table = Summary(run).standings
    assert list(table.player) == ["p01", "p02", "p04", "p00", "p03"]
    assert list(table.place) == [1, 1, 3, pd.NA, pd.NA]
    report = printed(run)
    assert "\n- p00 6 6 0 0" in report
    assert "Player p00 p03\n" in report
    assert "\np01 0-0-2 2-0-0\np02 0-0-2 2-0-0\np04 0-0-2 0-0-2\n\n" in report
    assert "p01 and p02 share first place." in report


def test_a_single_challenger_has_a_result_but_beats_nobody():
    run = saved(SimulatedRun(Gauntlet(2, frozenset({"p00", "p02"})), names(3), by_name))
    assert "p01 has 2 of 4 points." in printed(run)


def test_the_sample_for_an_estimate_has_every_player_against_a_baseline():
    sample = Gauntlet(2, BASELINES).sample(names(7))
    assert {player for player, _ in sample} == set(names(7)) - BASELINES
    assert {baseline for _, baseline in sample} == BASELINES
