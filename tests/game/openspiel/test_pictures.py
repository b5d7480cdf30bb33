"""How OpenSpiel's games look in a replay."""

from random import Random

import pyspiel
import pytest

from arena.game.openspiel.traits import PUBLIC_MOVES
from arena.game.pictures import as_text
from arena.referee.plugins.games import find_game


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
        ("breakthrough(rows=4,columns=2)", ["a4b3"], "4 . b/3 . b/2 . ./1 w w/a b", (1, 1)),
    ],
)
def test_a_board_is_labeled_as_the_moves_are_named(name, moves, text, focus):
    picture = after(name, *moves).picture(0)
    assert "/".join(" ".join(row.split()) for row in as_text(picture).splitlines()) == text
    assert (picture.focus, picture.caption) == (focus, moves[-1])


def test_chess_has_its_pieces_on_their_squares_and_a_dark_a1():
    picture = after("chess", "e4", "d5", "exd5").picture(None)
    rows = ["".join(cell.text for cell in row) for row in picture.grid]
    assert (rows[0], rows[3], rows[6]) == ("rnbqkbnr", "...P....", "PPPP.PPP")
    pawn, corner = picture.grid[3][3], picture.grid[7][0]
    assert (picture.focus, pawn.meaning, pawn.seat) == ((3, 3), "white pawn", 1)
    assert (pawn.fill, corner.fill) == ("light", "plain")
    assert picture.text.startswith("As FEN: rnbqkbnr/ppp1pppp/8/3P4/")


def test_kuhn_poker_is_told_in_words_and_its_bets_are_public():
    state = after("kuhn_poker", "Bet", setup=[1, 2])
    assert state.picture(None).text.endswith("first has 1, second has 2\nMoves so far: bet")
    assert state.picture(1)[:2] == ("Bet", "Cards, from 0 up to 2: second has 2\nMoves so far: bet")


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
