"""The bottom rung, and an opponent for any game."""

from random import Random
from typing import Any


class RandomMoves:
    """Makes any legal move, in any game."""

    def choose_move(self, view: Any, rng: Random) -> Any:
        return rng.choice(view.legal_moves)
