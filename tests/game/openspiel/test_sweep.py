"""OpenSpiel's games, one of each kind. `python -m benchmarks openspiel` plays them all."""

import runpy

import pytest

from arena.game.openspiel.loading import kinds, playable_by_default
from driving import ROOT

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def sweep():
    return runpy.run_path(str(ROOT / "benchmarks/openspiel_games.py"))


def test_over_a_hundred_games_play_and_the_rest_are_for_one_player_or_draw_their_own_chance(sweep):
    games = sweep["games"]()
    assert len(games) >= 100
    assert not sweep["WITH_RULES"].keys() & playable_by_default()
    rest = {
        name for name, kind in kinds().items() if name not in games and kind.max_num_players > 1
    }
    assert rest == {"add_noise", "bridge_uncontested_bidding", "negotiation", "tarok"}


@pytest.mark.parametrize(
    "short_name",
    [
        "connect_four",  # A board.
        "liars_dice",  # Chance and secrets.
        "phantom_ttt",  # A hidden board.
        "goofspiel",  # Simultaneous moves, with chance.
        "matrix_rps",  # One simultaneous move.
        "tiny_bridge_4p",  # Partners.
        "hanabi",  # A shared score.
        "efg_game",  # Rules in a file.
        "misere",  # Another game inside.
        "pathfinding",  # Rules with line ends in them.
    ],
)
def test_a_game_keeps_the_promises_and_is_stored_exported_and_replayed(sweep, short_name):
    sweep["check"](short_name, sweep["WITH_RULES"].get(short_name, {}))
