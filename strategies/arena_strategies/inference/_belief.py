"""What a puzzle implies: exactly if possible, and else roughly."""

from typing import TypeAlias

import numpy as np

from arena_strategies.inference._estimate import Estimate
from arena_strategies.inference._exact import Exact, solve_exactly
from arena_strategies.inference._grid import Array
from arena_strategies.inference._puzzle import Puzzle

Belief: TypeAlias = Exact | Estimate


def solve(puzzle: Puzzle) -> Belief:
    return solve_exactly(puzzle) or Estimate(puzzle)


def entropies(numbers: Array) -> Array:
    """Turn `Belief.numbers()` into the entropy in bits of what each square shows, if empty."""
    given_empty = numbers / np.maximum(numbers.sum(axis=0), 1e-300)
    bits: Array = -(given_empty * np.log2(np.maximum(given_empty, 1e-300))).sum(axis=0)
    return bits
