import time

import pytest

from arena.authoring.checks.jobs import Allowance, Budget


def games_in_a_tryout(games_in_the_run, seconds_a_game):
    allowance, games = Allowance.of(games_in_the_run, at_once=1), 1
    games += allowance.has_room_for_a_seat(seconds_a_game, seconds_a_game)
    while allowance.has_room_for(1, games * seconds_a_game, seconds_a_game):
        games += 1
    return games


@pytest.mark.parametrize("games", [8, 20, 400])
def test_a_slow_players_tryout_has_at_most_a_fifth_of_its_games_in_the_run(games):
    assert games / 20 <= games_in_a_tryout(games, 30) <= games / 5


def test_a_short_run_leaves_a_quick_player_all_its_games_and_most_players_both_seats():
    assert games_in_a_tryout(2, 0.05) >= 12
    assert games_in_a_tryout(2, 5) == 2


def test_a_step_gets_a_share_of_what_is_left_but_at_least_a_few_seconds():
    budget = Budget(players=5, started=time.monotonic() - 1000)
    assert 200 < budget.for_step(run_seconds=10_000, share=0.5) < 500
    assert 1 < budget.for_step(run_seconds=100, share=0.5) < 5
