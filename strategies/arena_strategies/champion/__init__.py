"""The top rung."""

from random import Random

import numpy as np

from arena.frogfinder import Move, View
from arena_strategies.champion._position import Position, as_move
from arena_strategies.champion._thumb import rate_by_thumb

__all__ = ["Champion"]


class Champion:
    """Weighs what a move tells it against what the move tells the opponent."""

    plays = ("frogfinder",)

    def choose_move(self, view: View, rng: Random) -> Move:
        ratings = rate_by_thumb(Position.of(view))
        best = np.flatnonzero(ratings >= ratings.max() - 1e-9).tolist()
        return as_move(rng.choice(best), view.rules.size)
