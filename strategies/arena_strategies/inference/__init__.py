"""Where the enemy's hidden frogs may be, for any Frog Finder strategy to use.

Every placement that fits the view counts as equally likely. The answers are exact whenever at
most five enemy frogs are hidden, on any board, and so always under the standard rules. With more
frogs they are exact while the numbers allow a few thousand layouts, and estimates beyond that.
"""

from random import Random

from arena.frogfinder import Square, View
from arena_strategies.inference._belief import entropies, solve
from arena_strategies.inference._grid import Array, index_of, indices, square_at
from arena_strategies.inference._puzzle import my_puzzle

__all__ = ["frog_chances", "number_entropies", "sample_frogs"]


def frog_chances(view: View) -> dict[Square, float]:
    """Map each open square to the probability that it hides an enemy frog."""
    return _by_square(view, solve(my_puzzle(view)).chances())


def number_entropies(view: View) -> dict[Square, float]:
    """Map each open square to the entropy, in bits, of the number it would show if empty."""
    return _by_square(view, entropies(solve(my_puzzle(view)).numbers()))


def sample_frogs(view: View, rng: Random) -> frozenset[Square]:
    """Draw a placement of the enemy's hidden frogs that fits the view, for `view.assume`."""
    placement = solve(my_puzzle(view)).sample(rng)
    return frozenset(square_at(index, view.rules.size) for index in indices(placement))


def _by_square(view: View, board: Array) -> dict[Square, float]:
    size, values = view.rules.size, board.tolist()
    return {square: values[index_of(square, size)] for square in view.open_squares}
