"""Places where players forfeit, and where they are partners."""

import pandas as pd
import pytest

import arena
from arena.referee.replay import ending
from arena.results.estimates import Estimates
from arena.results.summary import Summary
from arena.tournament.formats.adaptive import Adaptive
from arena.tournament.formats.gauntlet import Gauntlet
from arena.tournament.formats.knockout import Knockout
from arena.tournament.formats.round_robin import RoundRobin
from arena.tournament.formats.swiss import Swiss
from driving import crashes, flat, record, tournament, write
from in_process import invoke
from made_up import played
from simulated import printed

PARTNERS = (0, 2), (1, 3)


def with_crashes(play, *crashers):
    def crashing(pairing):
        seats = [seat for seat, name in enumerate(pairing.players) if name in crashers]
        return {"setup": pairing.game, **play(pairing), **(crashes(*seats) if seats else {})}

    return crashing


def first_seat_wins(pairing):
    """When a loses, it crashes at 0 to 0. When the others do, they lose heavily."""
    if pairing.players[1] == "a":
        return {"scores": (0, 0), "setup": pairing.game, **crashes(1)}
    return {"scores": (50, 0), "setup": pairing.game}


@pytest.mark.parametrize(
    "kind", [RoundRobin(2), Swiss(2), Knockout(2, ("a", "b")), Adaptive(2, game_limit=20)]
)
@pytest.mark.slow
def test_on_equal_points_fewer_forfeits_come_first_in_every_format(kind):
    run = played(kind, "ab", first_seat_wins)
    table = Summary(run).standings
    assert (list(table.player), list(table.place)) == (["b", "a"], [1, 2])
    assert table.points[0] == table.points[1]
    assert kind.name == "adaptive" or "fewer forfeits" in flat(printed(run))


def test_also_in_a_gauntlet_and_on_equal_mean_scores():
    table = Summary(played(Gauntlet(2, frozenset("z")), "abz", first_seat_wins)).standings
    assert list(table.player) == ["b", "a", "z"]
    level = played(
        RoundRobin(2, rank_by="score"), "ab", lambda p: first_seat_wins(p) | {"scores": (3, 3)}
    )
    assert list(Summary(level).standings.player) == ["b", "a"]


def b_exploits_x(pairing):
    """a is a little better than b and c, unless x is at the table."""
    scores = {"a": 3, "b": 90 if "x" in pairing.players else 2, "c": 1, "x": 50}
    if "x" in pairing.players:
        scores["a"] = 0
    return {"scores": tuple(scores[name] + pairing.round_number % 3 for name in pairing.players)}


@pytest.mark.parametrize(
    "kind",
    [RoundRobin(6, rank_by="score"), RoundRobin(6, seats=3)],
    ids=["by score", "three seats"],
)
@pytest.mark.slow
def test_what_a_stand_in_gives_away_for_one_who_always_forfeits_is_in_no_other_row(kind):
    play = with_crashes(b_exploits_x, "x")
    without, run = Summary(played(kind, "abc", play)).standings, played(kind, "abcx", play)
    table = Summary(run).standings
    pd.testing.assert_frame_equal(table[:3], without, check_categorical=False, check_dtype=False)
    assert (table.player[3], table.place[3], table.forfeits[3]) == ("x", 4, 18)
    assert "x forfeited every game, so those games do not decide" in flat(printed(run))


def test_its_free_wins_stay_in_the_points_but_break_no_tie():
    def play(pairing):
        return {"scores": tuple(9 * (n == "b" and "x" in pairing.players) for n in pairing.players)}

    table = Summary(played(RoundRobin(2), "abx", with_crashes(play, "x"))).standings
    assert (list(table.place), list(table.points)) == ([1, 1, 3], [3, 3, 0])


def test_two_who_always_crash_are_both_last_though_one_crashes_first():
    def play(pairing):
        seat = next((n for n, name in enumerate(pairing.players) if name in "xy"), None)
        return {"scores": (0, 0), "setup": pairing.game, **({} if seat is None else crashes(seat))}

    assert Summary(played(RoundRobin(2), "abxy", play)).always_forfeiting == {"x", "y"}


def test_those_who_have_met_only_such_a_player_keep_their_games():
    run = played(
        Gauntlet(2, frozenset("x"), rank_by="score"), "abx", with_crashes(b_exploits_x, "x")
    )
    assert list(Summary(run).standings.player) == ["b", "a", "x"]


@pytest.mark.parametrize(
    ("scores", "more", "points"),
    [
        ((2, -2, 2, -2), {}, (1, 0, 1, 0)),
        ((5, 3, 0, 3), {}, (0, 1, 0, 1)),
        ((1, 1, 1, 1), {}, (0.5,) * 4),
        ((-4, -2, 2, -2), crashes(0), (0, 0.5, 1, 0.5)),
    ],
)
def test_partners_win_and_lose_together_unless_one_forfeits(scores, more, points):
    assert record(1, tuple("abcd"), scores, teams=PARTNERS, **more).points == points


def test_the_tables_count_a_win_for_each_partner_and_no_game_between_them():
    def play(pairing):
        score = 1 if pairing.players.index("a") % 2 == 0 else -1
        return {"scores": (score, -score) * 2, "teams": PARTNERS, "setup": pairing.game}

    run = played(RoundRobin(24, seats=4), "abcd", play)
    results = arena.load(run.folder)
    assert (
        results.standings[["wins", "draws", "points"]].values.tolist()
        == [[24, 0, 24]] + [[8, 0, 8]] * 3
    )
    assert (set(results.pairs.games), set(results.pairs.draws)) == ({16}, {0})
    assert results.seats[["games", "share"]].values.tolist() == [[12, 0.5]] * 4 + [[0, 0]]
    assert results.games.winner.notna().all()
    [first] = run.records([1])
    assert (first.teams, " win: " in ending(first)) == (PARTNERS, True)


def test_beating_two_partners_is_one_result_and_not_two():
    def play(pairing):
        score = 1 if pairing.players.index("a") % 2 == 0 else -1
        return {"scores": (score, -score) * 2, "teams": PARTNERS, "setup": pairing.game}

    assert Estimates(played(RoundRobin(24, seats=4), "abcd", play)).model.design_effect == 2


@pytest.mark.slow
@pytest.mark.processes("none", reports=False)
def test_by_default_all_have_each_partner_equally_often_and_otherwise_there_is_a_warning():
    def run(**settings):
        players = [f"{name}=random" for name in "abcd"]
        file = tournament(*players, game="openspiel:tiny_bridge_4p", isolation="none")
        del file["tournament"]["games_per_pair"]
        file["tournament"] |= settings
        return invoke("run", write(file), "--out", f"run{len(settings)}")

    assert "partner" not in run().stderr
    assert set(arena.load("run0").pairs.games) == {64}
    assert "each partner equally often. With 24, they would" in flat(run(games_per_pair=8).stderr)
