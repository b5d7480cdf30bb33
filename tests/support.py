"""Data and steps that many tests share."""

from collections import Counter
from random import Random

from arena.frogfinder import Square, State
from arena.tournament.formats.blocks import block_of
from arena.tournament.formats.round_robin import RoundRobin

RED = ["I9", "B2", "C7", "K3", "L12"]
BLUE = ["G9", "A1", "E5", "E6", "J11"]
WORKED_GAME = [
    ("shoot H9", "count", 2, 0, 0),
    ("guess D4", "miss", None, 0, -3),
    ("shoot G9", "hit", None, -5, 2),
    ("guess I9", "found", None, -5, 7),
    ("guess A1", "found", None, 0, 7),
    ("shoot H8", "count", 2, 0, 7),
    ("guess E5", "found", None, 5, 7),
    ("shoot B2", "hit", None, 10, 2),
    ("shoot D4", "count", 1, 10, 2),
    ("guess F1", "miss", None, 10, -1),
    ("guess E6", "found", None, 15, -1),
    ("shoot L11", "count", 1, 15, -1),
    ("guess J11", "found", None, 25, -1),
]


def random_game(rules, seed):
    """Yield every position of a game of random moves, the last included."""
    rng = Random(seed)
    squares = [Square(col, row) for col in range(rules.size) for row in range(rules.size)]
    frogs = rng.sample(squares, 2 * rules.frogs)
    state = State(frogs[: rules.frogs], frogs[rules.frogs :], rules)
    while not state.is_over:
        yield state.copy()
        state.apply(rng.choice(state.view(state.to_move).legal_moves))
    yield state


class FirstToThree(RoundRobin):
    """A format that plans one game at a time. It is here so that workers can import it."""

    name = "first_to_three"

    def is_done(self, names, stored):
        winners = (game.players[game.points.index(1)] for game in stored.digests())
        return 3 in Counter(winners).values()

    def next_blocks(self, names, stored):
        yield block_of(tuple(names), [stored.count + 1])
