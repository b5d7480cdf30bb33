"""A placement for a puzzle with too many layouts to list: draw one roughly, then repair it."""

from dataclasses import dataclass
from random import Random

from arena_strategies.inference._grid import Array, indices
from arena_strategies.inference._puzzle import Puzzle

_STUMBLE = 0.02  # The chance of a random step, which gets the search out of any corner.


@dataclass(eq=False, slots=True)
class _Demand:
    """These squares must hold from `least` to `most` frogs."""

    squares: list[int]
    least: int
    most: int
    held: int = 0
    weight: int = 1

    def error(self, change: int = 0) -> int:
        return max(self.least - self.held - change, self.held + change - self.most, 0)


def draw_and_repair(puzzle: Puzzle, chances: Array, rng: Random) -> int:
    """Return a placement that fits. Likely ones come up more often, but not in exact proportion.

    This is the breakout method: add or remove the frog that helps a broken demand at the least
    cost to the others, and give a demand more weight whenever that brings no gain.
    """
    demands = [_Demand(list(indices(squares)), frogs, frogs) for squares, frogs in puzzle.clues]
    frontier = sorted({square for demand in demands for square in demand.squares})
    free = sorted(set(indices(puzzle.unknown)).difference(frontier))
    demands.append(_Demand(frontier, puzzle.hidden - len(free), puzzle.hidden))
    demands_on: dict[int, list[_Demand]] = {square: [] for square in frontier}
    frogs = {square for square in frontier if rng.random() < chances[square]}
    for demand in demands:
        demand.held = len(frogs.intersection(demand.squares))
        for square in demand.squares:
            demands_on[square].append(demand)

    def cost(square: int, change: int) -> int:
        return sum([d.weight * (d.error(change) - d.error()) for d in demands_on[square]])

    broken = {demand: None for demand in demands if demand.error()}  # A set with a fixed order.
    while broken:
        demand = rng.choice(list(broken))
        change = 1 if demand.held < demand.least else -1
        options = [square for square in demand.squares if (square in frogs) == (change < 0)]
        options = rng.sample(options, 1 if rng.random() < _STUMBLE else min(len(options), 8))
        square = min(options, key=lambda square: cost(square, change))
        if cost(square, change) >= 0:
            demand.weight += 1
            if len(options) > 1 and cost(square, change) > 0:
                continue
        frogs ^= {square}
        for touched in demands_on[square]:
            touched.held += change
            if touched.error():
                broken[touched] = None
            else:
                broken.pop(touched, None)
    return sum(1 << square for square in (*frogs, *rng.sample(free, puzzle.hidden - len(frogs))))
