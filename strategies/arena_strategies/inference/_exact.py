"""Exact inference, by listing every way to satisfy the clues.

A *layout* puts frogs on the *frontier*, the squares that some clue mentions. The other hidden
frogs are anywhere on the *free* squares, so their placements are counted and never listed.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from math import comb
from random import Random

import numpy as np

from arena_strategies.inference._grid import Array, adjacency, as_rows, indices
from arena_strategies.inference._puzzle import Clue, Puzzle

# A clue offers a frog at most 8 squares, so five frogs have at most 8**5 layouts on any board.
ALWAYS_EXACT = 5
# With more frogs, give up at this many layouts at once, or this many over all the clues.
_MAX_LAYOUTS = 3_000
_MAX_WORK = 60_000


@dataclass(frozen=True, slots=True)
class Frontier:
    """All layouts, in groups by how many frogs they use."""

    squares: int
    groups: dict[int, list[int]]
    chances: Array  # [group, square]: the share of the group's layouts with a frog there


class Exact:
    """The probabilities of a puzzle, with all placements that fit it equally likely."""

    def __init__(self, puzzle: Puzzle, frontier: Frontier) -> None:
        self.puzzle, self.frontier = puzzle, frontier
        self.free = puzzle.unknown & ~frontier.squares
        room = self.free.bit_count()
        self.spares = [puzzle.hidden - used for used in frontier.groups]
        ways = [
            len(layouts) * comb(room, puzzle.hidden - used)
            for used, layouts in frontier.groups.items()
        ]
        self.placements = sum(ways)
        self.shares = [way / self.placements for way in ways]
        self.free_frogs = sum([s * n for s, n in zip(self.shares, self.spares, strict=True)])

    def frontier_chances(self) -> Array:
        chances: Array = np.dot(self.shares, self.frontier.chances)
        return chances

    def chances(self) -> Array:
        """Return each square's probability of a hidden frog."""
        each = self.free_frogs / max(self.free.bit_count(), 1)
        chances: Array = self.frontier_chances() + each * as_rows([self.free], self.puzzle.size)[0]
        # Rounding error must not spoil a certainty, or break a tie.
        return np.round(chances, 14)

    def numbers(self) -> Array:
        """Return, at [n, square], the chance that it is empty with n hidden frogs next to it."""
        size = self.puzzle.size
        free = as_rows([self.free], size)[0]
        kinds = (free @ adjacency(size)).astype(int) + 9 * free
        total = np.zeros((17, size * size))
        for share, spare, layouts in zip(
            self.shares, self.spares, self.frontier.groups.values(), strict=True
        ):
            from_free = share * _free_numbers(self.free.bit_count(), spare)[:, kinds]
            for number, chance in enumerate(_frontier_numbers(layouts, size)):
                total[number : number + 9] += chance * from_free
        return total[:9]

    def sample(self, rng: Random) -> int:
        """Draw a placement of all the hidden frogs."""
        (layouts,) = rng.choices(list(self.frontier.groups.values()), self.shares)
        layout = rng.choice(layouts)
        others = rng.sample(list(indices(self.free)), self.puzzle.hidden - layout.bit_count())
        return layout | sum(1 << index for index in others)


def solve_exactly(puzzle: Puzzle) -> Exact | None:
    """Return the exact solution, or `None` if many frogs make it too much work."""
    frontier = _frontier(puzzle.size, puzzle.hidden, puzzle.clues)
    return Exact(puzzle, frontier) if frontier else None


@lru_cache(maxsize=512)  # Most moves leave the clues as they were.
def _frontier(size: int, hidden: int, clues: tuple[Clue, ...]) -> Frontier | None:
    layouts, decided, work = [0], 0, 0
    waiting = list(clues)
    while waiting:
        # Taking the clue with the fewest new squares first keeps the list short.
        clue = min(waiting, key=lambda clue: (clue[0] & ~decided).bit_count())
        waiting.remove(clue)
        squares, frogs = clue
        fresh = squares & ~decided
        decided |= squares
        layouts = [
            layout | extra
            for layout in layouts
            if (lacking := frogs - (layout & squares).bit_count()) >= 0
            and layout.bit_count() + lacking <= hidden
            for extra in _subsets(fresh, lacking)
        ]
        work += len(layouts)
        if hidden > ALWAYS_EXACT and (len(layouts) > _MAX_LAYOUTS or work > _MAX_WORK):
            return None

    groups: dict[int, list[int]] = {}
    for layout in layouts:
        groups.setdefault(layout.bit_count(), []).append(layout)
    chances = [as_rows(group, size).sum(axis=0) / len(group) for group in groups.values()]
    return Frontier(decided, groups, np.array(chances))


@lru_cache(maxsize=4096)
def _subsets(squares: int, length: int) -> tuple[int, ...]:
    return tuple(map(sum, combinations([1 << index for index in indices(squares)], length)))


def _frontier_numbers(layouts: list[int], size: int) -> Array:
    """Return, at [n, square], the share of layouts that leave it empty with n frogs around."""
    rows = as_rows(layouts, size)
    used = np.flatnonzero(rows.any(axis=0))
    # A frog on the square itself adds 9, which lifts it out of the range of real numbers.
    effect = adjacency(size)[used]
    effect[np.arange(len(used)), used] = 9
    affected = np.flatnonzero(effect.any(axis=0))
    shown = (rows[:, used] @ effect[:, affected]).astype(np.uint8)
    shares = np.zeros((min(layouts[0].bit_count(), 8) + 1, size * size))
    shares[0] = 1
    for number, row in enumerate(shares):
        row[affected] = (shown == number).sum(axis=0) / len(layouts)
    return shares


@lru_cache(maxsize=1024)
def _free_numbers(room: int, frogs: int) -> Array:
    """Return the like for `frogs` on `room` free squares, at [n, kind of square].

    A square's kind is its number of free neighbors, plus 9 if it is free itself.
    """
    table = np.zeros((9, 18))
    for kind in range(18):
        itself, near = divmod(kind, 9)
        if frogs <= room and (far := room - near - itself) >= 0:
            for number in range(min(near, frogs) + 1):
                ways = comb(near, number) * comb(far, frogs - number)
                table[number, kind] = ways / comb(room, frogs)
    return table
