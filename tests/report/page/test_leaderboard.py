"""What the first screen and an author's replays are made of."""

import pytest

from arena.report.page import feedback, leaderboard
from arena.results.storage.saved_run import Outcome
from arena.results.summary import Summary
from arena.results.wording.format_layouts import layout_of
from arena.tournament.formats.round_robin import RoundRobin
from simulated import SimulatedRun, by_name, drawn, saved


def test_neighbors_who_cannot_be_told_apart_are_joined_and_ties_share_a_step():
    def play(players):
        return (drawn if set(players) == {"b", "c"} else by_name)(players)

    summary = Summary(saved(SimulatedRun(RoundRobin(20), list("abcd"), play)))
    rows = leaderboard.rows(summary, layout_of(summary))
    assert [(row.place, row.joins, row.figure, row.bar) for row in rows] == [
        (1, "", "60 points", 100),
        (2, "below", "30 points", 50),
        (2, "above", "30 points", 50),
        (4, "", "0 points", 0),
    ]
    assert [[row.player for row in tied] for tied in leaderboard.podium(rows)] == [
        ["a"],
        ["b", "c"],
    ]


def test_an_authors_only_loss_is_the_first_to_get_a_replay():
    points = [(1, 0)] * 5 + [(0.5, 0.5), (0, 1)]
    games = [Outcome(n, 9, ("me", "you"), each, each, ()) for n, each in enumerate(points, 1)]
    assert [game.game for game in feedback._losses_first(games, "me")] == [7, 6, 1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("games", "rule"),
    [(None, "With equal points, place goes by fewer"), ([1, 2], "points per game")],
)
def test_an_order_that_the_points_do_not_explain_names_its_rule(games, rule):
    def play(players):  # Each wins one game.
        return by_name(players)[:: -1 if set(players) == {"a", "c"} else 1]

    def scores(players, points):
        return tuple(ord(name) * own for name, own in zip(players, points, strict=True))

    run = saved(SimulatedRun(RoundRobin(1), list("abc"), play), games, scores)
    assert rule in layout_of(Summary(run)).rule
