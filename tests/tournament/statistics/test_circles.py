import numpy as np
import pytest

from arena.tournament.statistics.circles import clear_wins, separate_circles


def circles(wins):
    return separate_circles(clear_wins(np.array(wins, float)), most=3)


@pytest.mark.parametrize(("won", "lost", "found"), [(4, 0, True), (2, 0, False), (52, 48, False)])
def test_three_form_a_circle_only_with_clear_wins(won, lost, found):
    assert circles([[0, won, lost], [lost, 0, won], [won, lost, 0]]) == [[0, 1, 2]] * found


def test_an_upset_with_no_way_back_is_no_circle():
    assert circles([[0, 20, 0], [0, 0, 10], [20, 10, 0]]) == []


def test_each_player_is_named_in_one_circle_at_most():
    wins = np.triu(np.full((7, 7), 30), 1)
    for ahead, behind in [(0, 2), (1, 3), (4, 6)]:
        wins[ahead, behind], wins[behind, ahead] = 0, 30
    assert circles(wins) == [[0, 1, 2], [4, 5, 6]]


@pytest.mark.parametrize(("players", "games"), [(6, 4), (30, 4), (30, 100)])
def test_luck_among_equals_seldom_makes_a_circle(players, games):
    rng, found = np.random.default_rng(1), 0
    for _ in range(200):
        wins = np.triu(rng.binomial(games, 0.5, (players, players)), 1)
        found += bool(circles(wins + np.tril(games - wins.T, -1)))
    assert found <= 10
