"""What a simple game's members mean."""

from pathlib import Path
from random import Random

import pytest

import arena
from arena.game import IllegalMove, SimpleGame
from arena.game.pictures import as_text
from own_games import BIDS, LIARS_DICE, MATCHES, RACE, TIC_TAC_TOE, adding, game_from, save, view_of


def after(game, *moves):
    state = game.start(Random(1))
    for move in moves:
        state.apply(move)
    return state


@pytest.mark.parametrize("code", [MATCHES, TIC_TAC_TOE, RACE, LIARS_DICE, BIDS], ids=range(5))
def test_it_keeps_the_promises_of_the_full_protocol(code):
    arena.check_game(save(code), games=2)


def test_a_view_has_the_public_attributes_and_properties_and_is_read_only():
    more = "\nLIMIT = 3\n@property\ndef lead(self):\n    return self.totals[0] - self.totals[1]\n"
    game = game_from(RACE, adding(init="self._own = 1"), more)
    assert vars(view_of(after(game, "walk"))) == {
        "goal": 12,
        "totals": (1, 0),
        "rolls": (),
        "lead": 1,
        "to_move": 1,
        "seat": 1,
        "legal_moves": ("roll", "walk"),
    }


def test_an_attribute_that_starts_in_the_class_is_in_the_first_view():
    assert view_of(after(game_from(TIC_TAC_TOE))).winner is None


@pytest.mark.parametrize("typed", ["(1, 2)", "1 2", "1,2", "[1, 2]"])
def test_a_person_may_type_a_tuple_in_several_ways(typed):
    state = after(game_from(TIC_TAC_TOE))
    assert (state.apply(typed), view_of(state).board[1][2]) == ("(1, 2)", "X")


def test_an_illegal_move_is_told_the_legal_ones():
    with pytest.raises(IllegalMove, match="4 is not one of the legal moves: 1, 2, 3"):
        after(game_from(MATCHES), "4")


def test_setup_is_none_until_the_game_draws_so_that_repeats_are_seen():
    game = game_from(RACE)
    assert after(game, "walk").setup is None
    rolled = after(game, "walk", "roll", "roll", "roll")
    again = game.restore(rolled.setup)
    assert [again.apply(move) for move in ("walk", "roll", "roll", "roll")]
    assert view_of(again).rolls == view_of(rolled).rolls


def test_the_games_dice_are_fair():
    state = after(game_from(RACE, goal=10**6), *["roll"] * 1200)
    assert all(160 < view_of(state).rolls.count(face) < 240 for face in range(1, 7))


def test_a_game_that_is_kept_going_ends_at_its_move_limit():
    record = arena.play_game("random", "random", game=save(RACE, more="max_moves = 3\n"), seed=1)
    assert (record.termination, len(record.moves)) == ("move_limit", 3)


def test_a_seat_with_no_legal_move_sits_out_a_simultaneous_turn():
    changes = {
        "if self.bids else [": "if self.bids or seat == 1 else [",
        "moves[seat]": "moves.get(seat, 9)",
    }
    record = arena.play_game(*[lambda view: view.seat + 1] * 3, game=save(BIDS, changes=changes))
    assert (record.moves, record.scores) == (("1", "3"), (1, 0, 0))


@pytest.mark.parametrize("simultaneous", [False, True])
def test_init_may_set_the_seats_and_the_teams(simultaneous):
    class Sides(SimpleGame):
        perfect_information = True

        def __init__(self, rng, players=2):
            self.seats, self.left = players, 1
            self.teams = [[0, 1], list(range(2, players))]

        def legal_moves(self, seat=0):
            return [None] * self.left

        def play(self, move):
            self.left = 0

        def scores(self):
            return [0, 1] + [0] * (self.seats - 2)

    Sides.simultaneous = simultaneous
    record = arena.play_game(*[lambda view: None] * 8, game=Sides, rules={"players": 8})
    assert (record.points, record.forfeits) == ((1, 1, 0, 0, 0, 0, 0, 0), ())


def test_a_rule_arrives_as_a_tuple_if_its_default_is_one_and_is_never_shared():
    changes = adding(init="log.append(ends); assert log == [((2, 3),)]")
    changes["goal=12"] = "goal=12, ends=((0, 1),), log=[]"
    arena.check_game(save(RACE, changes=changes), {"ends": [[2, 3]]}, games=1)


def test_a_board_is_drawn_as_a_grid_in_the_seats_colors():
    picture = after(game_from(TIC_TAC_TOE), "0 0", "1 2").picture(None)
    assert as_text(picture) == "0  X  .  .\n1  .  .  O\n2  .  .  .\n   0  1  2\nwinner: None"
    assert (picture.caption, picture.grid[0][0].seat, picture.grid[1][2].seat) == (
        "plays (1, 2)",
        0,
        1,
    )


def test_a_games_own_picture_may_be_text_and_gets_a_caption():
    state = after(
        game_from(MATCHES, more="def picture(self, seat):\n    return f'to {seat}'\n"), "2"
    )
    assert state.picture(1)[:2] == ("plays 2", "to 1")


@pytest.mark.processes("none", reports=False)
def test_a_plugin_may_offer_a_simple_game(install):
    hooks = "import arena\n@arena.hookimpl\ndef arena_game(name):\n"
    hooks += "    return Race if name == 'race' else None"
    install("race", {"race.py": RACE + hooks}, {"race": "race"}, group="arena.plugins")
    Path("look.py").write_text("def choose_move(view):\n    return view.state().legal_moves()[0]\n")
    duel = arena.duel("look.py", "random", game="race", max_games=2, seed=1)
    assert list(duel.results.games.termination) == ["finished"] * 2
