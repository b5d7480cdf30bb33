from collections import Counter
from itertools import combinations
from pathlib import Path
from random import Random

import pytest

import arena
from arena.results.storage.saved_run import SavedRun
from arena.tournament.formats.swiss import Swiss
from arena.tournament.formats.swiss_pairing import pair_round
from simulated import SimulatedRun, by_chance, by_name, drawn, names, printed, saved


def matches_of(run):
    return run.format.matches(run.names, run)


def check_rules(players, rounds, play):
    matches = matches_of(SimulatedRun(Swiss(1, rounds), names(players), play))
    assert len({frozenset(match.players) for match in matches}) == len(matches)  # Byes too.
    for stage in range(1, rounds + 1):
        present = [name for match in matches if match.stage == stage for name in match.players]
        assert sorted(present) == names(players)
    assert sum(match.is_bye for match in matches) == rounds * (players % 2)


def test_no_field_has_a_rematch_or_a_second_bye():
    for players in (*range(2, 16), 31, 32, 70):
        rounds = Random(players).randint(1, players // 2)
        check_rules(players, rounds, by_name if players % 3 else by_chance(players))


@pytest.mark.slow
@pytest.mark.timeout(30)  # Without the look-ahead, some round has no pairing to be found.
def test_nor_does_one_in_which_nearly_everyone_meets():
    for players in range(2, 13):
        for play in (by_name, drawn, *map(by_chance, range(4))):
            check_rules(players, players - 1, play)
    check_rules(31, 30, by_name)


def test_a_pairing_that_would_leave_two_triangles_is_avoided():
    # After 0-1, 2-3 and 4-5, the pairs left would be those within 0, 2, 4 and within 1, 3, 5.
    met = [{3, 5}, {2, 4}, {1, 5}, {0, 4}, {1, 3}, {0, 2}]
    assert pair_round(met, later_rounds=0, has_bye=False) == [(0, 1), (2, 3), (4, 5)]
    assert pair_round(met, later_rounds=2, has_bye=False) != [(0, 1), (2, 3), (4, 5)]


def test_a_rematch_at_the_bottom_changes_only_the_nearest_pair():
    met = [{place ^ 4} for place in range(8)] + [{9}, {8}]
    assert pair_round(met, later_rounds=0, has_bye=False)[:3] == [(0, 1), (2, 3), (4, 5)]


@pytest.mark.parametrize("rounds", [4, 12])
def test_equal_points_meet(rounds):
    points = Counter()
    for match in matches_of(SimulatedRun(Swiss(1, rounds), names(16), by_name)):
        if match.stage <= 3:
            assert points[match.players[0]] == points[match.players[1]]
        points[match.winner] += 1


def test_a_bye_goes_to_a_last_player_and_counts_as_winning_every_game():
    run = SimulatedRun(Swiss(4), names(9), by_name)
    points = Counter()
    for stage in range(1, 5):
        *played, bye = [match for match in matches_of(run) if match.stage == stage]
        assert (bye.games, bye.points, bye.winner) == (0, (4,), bye.players[0])
        assert points[bye.winner] == min(points[name] for name in run.names)
        for match in (*played, bye):
            points.update(dict(zip(match.players, match.points, strict=True)))
    saved(run)
    table = arena.load(".").standings
    assert dict(zip(table.player, table.points, strict=True)) == points


def test_place_goes_by_points_and_then_by_the_opponents_points():
    saved(SimulatedRun(Swiss(2), names(20), by_chance(1)))
    results = arena.load(".")
    points = results.standings.set_index("player").points
    met = results.pairs.query("games > 0")
    opponents = met.opponent.map(points).astype(float).groupby(met.player, observed=True).sum()
    merit = [(points[name], opponents[name]) for name in results.standings.player]
    assert merit == sorted(merit, reverse=True)
    assert points.nunique() < len(set(merit)) == results.standings.place.nunique()


def test_with_one_game_a_meeting_the_first_seat_is_shared_out():
    run = SimulatedRun(Swiss(1, 8), names(40), by_name)
    starts = Counter(pairing.players[0] for pairing, _ in run.games.values())
    assert {starts[name] for name in run.names} <= {2, 3, 4, 5, 6}


def test_by_score_the_mean_score_decides_the_place_and_the_match():
    def later_names_score_more(players, points):
        return tuple(10 * int(name[1:]) for name in players)

    saved(
        SimulatedRun(Swiss(2, 2, rank_by="score"), names(5), by_name), None, later_names_score_more
    )
    results = arena.load(".")
    assert list(results.standings.player) == names(5)[::-1]
    assert "against that player's own opponents" in printed(SavedRun(Path())).replace("\n", " ")
    assert list(results.matches.columns[-2:]) == ["score_1", "score_2"]


@pytest.mark.parametrize(("players", "seats", "rounds"), [(3, 3, 2), (11, 3, 5), (27, 3, 3)])
def test_tables_share_out_the_byes_and_never_repeat_a_deal(players, seats, rounds):
    run = SimulatedRun(Swiss(seats, rounds, seats=seats), names(players), drawn)
    byes = [match.winner for match in matches_of(run) if match.is_bye]
    assert len(set(byes)) == len(byes) == rounds * (players % seats)
    assert len({pairing[1:] for pairing, _ in run.games.values()}) == run.count
    if players == 27:
        pairs = [p for match in matches_of(run) for p in combinations(sorted(match.players), 2)]
        assert len(pairs) - len(set(pairs)) <= 3
    saved(run)
    assert list(arena.load(".").matches.columns[-3:]) == ["winner", "player_3", "points_3"]


def test_a_round_is_planned_alike_whichever_of_its_games_have_arrived():
    run = SimulatedRun(Swiss(2), names(9), by_name)
    stored = saved(run, [*range(1, 17), 18, 23, 24])
    planned = [game for block in run.format.next_blocks(run.names, stored) for game in block]
    assert sorted(planned) == [run.games[number][0] for number in range(17, 25)]
    begun, over = arena.load(".").matches.query("stage == 3").itertuples()
    assert (begun.games, over.games) == (1, 2)
    assert arena.load(".").matches.query("games == 1").winner.isna().all()


def test_the_report_has_the_rounds_and_the_tie_break():
    report = printed(saved(SimulatedRun(Swiss(10, 2), names(3), by_name)))
    assert "a Swiss of 2 rounds" in report
    assert "Opponents' Lead over\n# Player Points points W D L" in report
    assert "\nRound 2 p0" in report
    assert report.count(" bye\n") == 2
    assert "p00 wins with 20 of 20 points, 10 ahead of" in report
