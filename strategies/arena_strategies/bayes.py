"""The fixed reference: exact probabilities, and one simple rule for using them."""

from collections.abc import Mapping
from random import Random

from arena.frogfinder import Move, Square, View, guess, shoot
from arena_strategies.inference import frog_chances, number_entropies

_ROUNDING = 1e-9


class Bayes:
    """Guesses a likely frog, and otherwise shoots for the most information at the least risk."""

    plays = ("frogfinder",)

    def __init__(self, threshold: float = 0.5, risk_weight: float = 6.0) -> None:
        self.threshold = threshold
        self.risk_weight = risk_weight

    def choose_move(self, view: View, rng: Random) -> Move:
        chances = frog_chances(view)
        if max(chances.values()) >= self.threshold - _ROUNDING:
            return guess(_best(chances, rng))
        bits = number_entropies(view)
        worth = {square: bits[square] - self.risk_weight * chances[square] for square in chances}
        return shoot(_best(worth, rng))


def _best(worth: Mapping[Square, float], rng: Random) -> Square:
    enough = max(worth.values()) - _ROUNDING
    return rng.choice([square for square, value in worth.items() if value >= enough])
