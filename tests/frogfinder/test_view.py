import copy
import pickle

import numpy as np
import pytest

from arena.frogfinder import Move, Rules, Square, State, guess, position, shoot
from support import BLUE, RED, WORKED_GAME

MOVES = [row[0] for row in WORKED_GAME]


def squares(*names):
    return frozenset(map(Square.parse, names))


def test_squares_and_moves_are_spelled_as_in_chess():
    assert str(Square(8, 8)) == "I9"
    assert Square.parse("i9") == (8, 8)
    assert shoot("I9") == shoot((8, 8)) == shoot(np.array([8, 8])) == Move.parse("SHOOT i9")
    assert str(guess((np.int64(0), np.int8(11)))) == "guess A12"
    assert Move.parse("g c3") == guess("C3")


@pytest.mark.parametrize("text", ["", "shoot", "jump A1", "shoot A0", "shoot 11", "shoot A1 A2"])
def test_text_that_is_no_move_cannot_be_read(text):
    with pytest.raises(ValueError, match="is not a"):
        Move.parse(text)


def test_a_view_has_what_its_player_knows():
    view = position(red=RED, blue=BLUE, moves=MOVES[:8])
    assert (view.color, view.my_score, view.opponent_score) == ("red", 10, 2)
    assert view.my_frogs == squares(*RED)
    assert view.my_revealed == squares("I9", "B2")
    assert view.enemy_revealed == squares("G9", "A1", "E5")
    assert view.missed == squares("D4")
    assert view.frogs_to_find == 2
    assert view.counts == dict.fromkeys(squares("H9", "H8"), 2)
    assert len(view.open_squares) == 144 - 5 - 3 - 2
    assert list(view.open_squares) == sorted(view.open_squares)
    assert set(view.neighbors("A1")) == squares("A2", "B1", "B2")


def test_a_view_stays_as_it_was():
    state = State(RED, BLUE)
    view = state.view("red")
    for move in MOVES:
        state.apply(move)
    assert (view.history, view.counts, view.my_score, view.frogs_to_find) == ((), {}, 0, 5)


def test_a_view_is_read_only_and_can_be_copied():
    view = position(RED, BLUE, MOVES[:4])
    with pytest.raises(AttributeError):
        view.open_squares = ()
    with pytest.raises(TypeError):
        view.counts[Square(0, 0)] = 1
    assert pickle.loads(pickle.dumps(view)) == copy.deepcopy(view) == view
    assert view != position(RED, BLUE, MOVES[:2])


@pytest.mark.parametrize(("plies", "hidden"), [(8, ["E6", "F12"]), (9, ["C7", "K3", "L12"])])
def test_assume_gives_a_state_with_the_same_view(plies, hidden):
    view = position(RED, BLUE, MOVES[:plies])
    state = view.assume(hidden)
    assert state.view(view.color) == view
    state.apply(guess(hidden[-1]))
    assert state.scores[view.color] == view.my_score + 5


@pytest.mark.parametrize(
    ("hidden", "why"),
    [
        (["E6"], "2 enemy frogs are hidden"),
        (["E6", "E6"], "two frogs"),
        (["E6", "D4"], "hidden on D4"),
        (["E6", "C7"], "hidden on C7"),
        (["E6", "H10"], "H9 shows 2"),
    ],
)
def test_assume_refuses_what_the_view_rules_out(hidden, why):
    with pytest.raises(ValueError, match=why):
        position(RED, BLUE, MOVES[:8]).assume(hidden)


def test_a_view_prints_as_a_board():
    moves = ["shoot B2", "guess A1", "shoot D4", "guess C1"]
    view = position(["A1", "A4"], ["C3", "D4"], moves, Rules(size=4, frogs=2))
    assert repr(view).splitlines() == [
        "red's view: -5 to 7, 1 to find",
        "4  r  .  . xBx",
        "3  .  .  .  .",
        "2  .  2  .  .",
        "1 (R) .  -  .",
        "   A  B  C  D",
    ]
