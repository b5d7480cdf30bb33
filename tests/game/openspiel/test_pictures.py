"""How OpenSpiel's games look in a replay."""

import re
from random import Random

import pyspiel
import pytest

from arena.game.openspiel.traits import PUBLIC_MOVES
from arena.game.pictures import as_text
from arena.referee.plugins.games import find_game

OTHELLO = (
    "1 . . . . . . . ./2 . . . . . . . ./3 . . . x . . . ./4 . . . x x . . ./5 . . . x o . . ./"
    "6 . . . . . . . ./7 . . . . . . . ./8 . . . . . . . ./a b c d e f g h/Discs: black 4, white 1"
)


def after(name, *moves, setup=()):
    state = find_game(f"openspiel:{name}").restore(setup)
    for move in moves:
        state.apply(move)
    return state


@pytest.mark.parametrize(
    ("name", "moves", "text", "focus"),
    [
        ("tic_tac_toe", ["x(0,2)", "o(1,0)"], "0 . . x/1 o . ./2 . . ./0 1 2", (1, 0)),
        ("mnk(m=4,n=2,k=2)", ["x(1,3)"], "0 . . . ./1 . . . x/0 1 2 3", (1, 3)),
        ("connect_four(rows=3,columns=4)", ["x2", "o2"], ". . . ./. . o ./. . x ./0 1 2 3", (1, 2)),
        ("othello", ["d3"], OTHELLO, (2, 3)),
        ("breakthrough(rows=4,columns=2)", ["a4b3"], "4 . b/3 . b/2 . ./1 w w/a b", (1, 1)),
    ],
)
def test_a_board_is_labeled_as_the_moves_are_named(name, moves, text, focus):
    picture = after(name, *moves).picture(0)
    assert "/".join(" ".join(row.split()) for row in as_text(picture).splitlines()) == text
    assert (picture.focus, picture.caption) == (focus, moves[-1].replace("o2", "column 2"))


def test_chess_has_its_pieces_on_their_squares_and_a_dark_a1():
    picture = after("chess", "e4", "d5", "exd5").picture(None)
    rows = ["".join(cell.text for cell in row) for row in picture.grid]
    assert (rows[0], rows[3], rows[6]) == ("rnbqkbnr", "...P....", "PPPP.PPP")
    pawn, corner = picture.grid[3][3], picture.grid[7][0]
    assert (picture.focus, pawn.meaning, pawn.seat) == ((3, 3), "white pawn", 1)
    assert (pawn.fill, corner.fill) == ("#f0dcb8", "#b58863")
    assert picture.text.startswith("As FEN: rnbqkbnr/ppp1pppp/8/3P4/")


@pytest.mark.parametrize(
    ("name", "setup", "moves", "text"),
    [
        (
            "kuhn_poker",
            [1, 2],
            "Bet",
            "first has Q and has put in 2; second has K and has put in 1.",
        ),
        (
            "leduc_poker",
            [0, 5, 3],
            "Raise Call",
            "first has J♠ and has put in 3; second has K♥ and has put in 3. The board is Q♥.",
        ),
        ("repeated_leduc_poker", [0, 5], "Raise Fold", "first has J♠; second has K♥."),
        (
            "universal_poker(numBoardCards=1 1)",
            [0, 5, 23],
            "2",
            "first has 2♣ and has put in 300; second has 3♦ and has put in 100. The board is 7♠.",
        ),
    ],
)
def test_poker_has_its_cards_and_stakes(name, setup, moves, text):
    assert after(name, *moves.split(), setup=setup).picture(None).text == text


REPEATED = (
    "repeated_poker(max_num_hands=4,reset_stacks=False,rotate_dealer=True,"
    "universal_poker_game_string=universal_poker(numPlayers=3,blind=50 100 0,stack=500 900 900))"
)


def test_the_referee_sees_how_a_hand_ended_while_the_seats_see_the_next():
    state = find_game(f"openspiel:{REPEATED}").start(Random(1))
    while state.picture(0).chapter == "hand 1":
        state.apply("1")
    assert (state.picture(None).chapter, "The board is" in state.picture(None).text) == (
        "hand 1",
        True,
    )


@pytest.mark.parametrize(
    "name", ["leduc_poker(players=3)", "repeated_leduc_poker", "universal_poker", REPEATED]
)
def test_a_seat_at_poker_sees_every_bet_but_only_its_own_cards(name):
    game, chapters = find_game(f"openspiel:{name}"), set()
    for rng in map(Random, range(4)):
        state = game.start(rng)
        while state.termination is None:
            mover, (news, _) = state.to_move, state.news_for(state.to_move)
            own = re.findall(r"\[Private: (\d)([shdc])", news["observation"])
            assert all(
                f"{game.seats[mover]} has {rank}" in state.picture(mover).text for rank, _ in own
            )
            state.apply(str(rng.choice(news["legal_moves"])))
            whole = state.picture(None)
            chapters.add(whole.chapter)
            for seat, label in enumerate(game.seats):
                seen = state.picture(seat)
                shown = re.findall(r"(\w+) has \w+[♠♥♦♣]", seen.text)
                assert (set(shown) <= {label}, seen.caption) == (True, whole.caption)
                assert len(re.findall("[♠♥♦♣]", seen.svg)) == len(re.findall("[♠♥♦♣]", seen.text))
    assert chapters >= ({"hand 1", "hand 2"} if "repeated" in name else {""})


def test_any_other_text_says_what_it_is_and_a_hidden_move_stays_hidden():
    state = after("phantom_ttt", "x(1,1)")
    assert state.picture(None).text == "OpenSpiel's text for the whole position:\n...\n.x.\n..."
    assert state.picture(1).text.startswith("OpenSpiel's text for what second knows:\n...\n...")
    assert [state.picture(seat).caption for seat in (0, 1)] == ["x(1,1)", "moved"]


@pytest.mark.parametrize("name", [*PUBLIC_MOVES, "hearts"])
@pytest.mark.slow
def test_a_move_is_shown_only_to_a_seat_whose_own_text_tells_it_from_the_other_moves(name):
    game, rng, shown = find_game(f"openspiel:{name}"), Random(2), 0
    has_recall = pyspiel.load_game(name).get_type().provides_information_state_string
    text = (
        pyspiel.State.information_state_string if has_recall else pyspiel.State.observation_string
    )
    state = game.start(rng)
    while state.termination is None and shown < 20:
        before, mover = state._state.clone(), state.to_move
        move, *others = rng.sample(before.legal_actions(), min(len(before.legal_actions()), 4))
        state.apply(str(move))
        for seat in set(range(len(game.seats))) - {mover}:
            if state.picture(seat).caption != "moved":
                shown += 1
                told = text(before.child(move), seat)
                assert all(text(before.child(other), seat) != told for other in others)
    assert shown
