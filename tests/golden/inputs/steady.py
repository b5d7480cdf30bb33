import random

import weights


class Steady:
    """Uses both of its generators, a module beside it and a data file."""

    def __init__(self, bias=0):
        self.bias = bias + weights.read()

    def choose_move(self, view, rng):
        moves = view.legal_moves
        return moves[(rng.randrange(1000) + random.randrange(1000) + self.bias) % len(moves)]
