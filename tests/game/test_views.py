"""Plain moves and plain states in the full protocol."""

import numpy as np
import pytest

import arena
from arena.game import Game, IllegalMove, Picture, PlainObserver, State, Termination

MOVES = [(0, 1), [2, ["a"]], None, 0.5, True, {"to": 3}]


class Choice(Game):
    def start(self, rng):
        return Choosing()

    def restore(self, setup):
        return Choosing()


class Choosing(State):
    def __init__(self):
        self.setup, self.to_move, self.scores, self.termination = None, 0, (0, 0), None

    def news_for(self, seat):
        return {"legal_moves": [move for move in MOVES if not isinstance(move, list)]}

    def apply(self, move):
        if move not in map(str, MOVES):
            raise IllegalMove(move)
        self.termination = Termination.FINISHED
        return move

    def picture(self, seat):
        return Picture()


def test_any_plain_value_is_a_move_and_init_may_set_a_states_members():
    arena.check_game(Choice, games=3)
    assert arena.play_game(lambda view: (0, 1), "random", game=Choice).moves == ("(0, 1)",)


def spelled(answer, legal=MOVES):
    observer = PlainObserver()
    observer.observe({"legal_moves": legal})
    return observer.spell(answer)


@pytest.mark.parametrize("answer", [[0, 1], np.array([0, 1]), (np.int64(0), np.int8(1))], ids=repr)
def test_an_answer_that_equals_a_legal_tuple_is_that_move(answer):
    assert spelled(answer) == "(0, 1)"


def test_a_list_is_spelled_as_the_tuple_that_the_view_shows():
    assert spelled((2, ("a",))) == "(2, ('a',))"


@pytest.mark.parametrize("answer", [None, True, 1.0, (9, 9)], ids=repr)
def test_a_value_that_is_not_offered_is_no_move(answer):
    with pytest.raises(IllegalMove, match=r"is not a move; return one of view.legal_moves"):
        spelled(answer, [0, 1])
