"""One player's hunt, reduced to a Minesweeper puzzle."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from arena.frogfinder import View
from arena_strategies.inference._grid import mask_of, neighbor_masks

# Some squares, as a mask, and how many hidden frogs are among them.
Clue: TypeAlias = tuple[int, int]


class Puzzle(NamedTuple):
    """`hidden` frogs are somewhere on the `unknown` squares. Every clue has a frog in it."""

    size: int
    unknown: int
    hidden: int
    clues: tuple[Clue, ...]

    def with_number(self, index: int, frogs: int) -> "Puzzle":
        """Learn that a square is empty, and that so many hidden frogs are next to it."""
        clues = (*self.clues, (neighbor_masks(self.size)[index], frogs))
        return make_puzzle(self.size, self.unknown & ~(1 << index), self.hidden, clues)

    def with_empty(self, index: int) -> "Puzzle":
        """Learn that no hidden frog is on a square."""
        return make_puzzle(self.size, self.unknown & ~(1 << index), self.hidden, self.clues)

    def with_frog(self, index: int) -> "Puzzle":
        """Reveal the frog on a square."""
        clues = [(squares, frogs - (squares >> index & 1)) for squares, frogs in self.clues]
        return make_puzzle(self.size, self.unknown & ~(1 << index), self.hidden - 1, clues)


def make_puzzle(size: int, unknown: int, hidden: int, clues: Sequence[Clue]) -> Puzzle:
    """Make a puzzle, in which a clue without frogs has simply cleared its squares."""
    for squares, frogs in clues:
        if not frogs:
            unknown &= ~squares
    live = {(squares & unknown, frogs) for squares, frogs in clues if frogs}
    return Puzzle(size, unknown, hidden, tuple(sorted(live)))


def my_puzzle(view: View) -> Puzzle:
    """Return what the player of this view knows about the enemy's hidden frogs."""
    size = view.rules.size
    around = neighbor_masks(size)
    known = mask_of(view.my_frogs | view.enemy_revealed, size)
    empty = mask_of(view.missed, size)
    clues = []
    for (col, row), count in view.counts.items():
        index = col * size + row
        empty |= 1 << index
        clues.append((around[index], count - (around[index] & known).bit_count()))
    board = (1 << size * size) - 1
    return make_puzzle(size, board & ~(known | empty), view.frogs_to_find, clues)
