from random import Random

import pytest

from arena.frogfinder import Color, Rules, Square, State


def _play(red, blue, seed, rules=None):
    """Return the last state of a game, and each view with the move made from it."""
    rules, rng = rules or Rules(), Random(seed)
    squares = [Square(col, row) for col in range(rules.size) for row in range(rules.size)]
    frogs = rng.sample(squares, 2 * rules.frogs)
    state = State(frogs[: rules.frogs], frogs[rules.frogs :], rules)
    players = {Color.RED: red, Color.BLUE: blue}
    turns = []
    while not state.is_over:
        view = state.view(state.to_move)
        move = players[state.to_move].choose_move(view, rng)
        state.apply(move)
        turns.append((view, move))
    return state, turns


@pytest.fixture
def play():
    return _play
