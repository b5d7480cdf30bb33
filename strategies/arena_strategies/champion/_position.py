"""A game as two races: my hunt for their frogs, and their hunt for mine."""

from typing import NamedTuple

from arena.frogfinder import Move, Rules, View, guess, shoot
from arena_strategies.inference._grid import mask_of, neighbor_masks, square_at
from arena_strategies.inference._puzzle import Puzzle, make_puzzle, my_puzzle


class Position(NamedTuple):
    """All that the champion knows. The `after` methods give it after a move of mine."""

    rules: Rules
    mine: Puzzle
    theirs: Puzzle
    my_hidden: int  # A mask, as is the next.
    playable: int
    lead: int

    @classmethod
    def of(cls, view: View) -> "Position":
        """Read a view, and work out the opponent's puzzle too.

        They subtract their own frogs from each number, which leaves mine, and I know those.
        All that I miss is that they can rule out the squares that their hidden frogs are on.
        """
        size = view.rules.size
        around = neighbor_masks(size)
        my_hidden = mask_of(view.my_frogs - view.my_revealed, size)
        playable = mask_of(view.open_squares, size)
        numbered = [around[col * size + row] for col, row in view.counts]
        clues = [(squares, (squares & my_hidden).bit_count()) for squares in numbered]
        unknown = (playable | my_hidden) & ~mask_of(view.missed, size)
        theirs = make_puzzle(size, unknown, my_hidden.bit_count(), clues)
        lead = view.my_score - view.opponent_score
        return cls(view.rules, my_puzzle(view), theirs, my_hidden, playable, lead)

    @property
    def lead_if_i_finish(self) -> int:
        """My final lead if I guessed all their frogs, and nothing else happened."""
        return self.lead + self.mine.hidden * self.rules.guess_reward + self.my_bonus

    @property
    def my_bonus(self) -> int:
        return self.rules.finish_bonus + self.rules.survivor_bonus * self.theirs.hidden

    def after_number(self, index: int, enemy_frogs: int) -> "Position":
        my_frogs = (neighbor_masks(self.rules.size)[index] & self.my_hidden).bit_count()
        mine = self.mine.with_number(index, enemy_frogs)
        return self._after(mine, self.theirs.with_number(index, my_frogs), 1 << index, 0)

    def after_miss(self, index: int) -> "Position":
        mine = self.mine.with_empty(index)
        return self._after(mine, self.theirs.with_empty(index), 0, -self.rules.miss_penalty)

    def after_frog(self, index: int, *, shot: bool) -> "Position":
        gain = -2 * self.rules.hit_penalty if shot else self.rules.guess_reward
        if self.mine.hidden == 1:
            gain += self.my_bonus
        mine = self.mine.with_frog(index)
        return self._after(mine, self.theirs.with_empty(index), 1 << index, gain)

    def _after(self, mine: Puzzle, theirs: Puzzle, closed: int, gain: int) -> "Position":
        playable = self.playable & ~closed
        return Position(self.rules, mine, theirs, self.my_hidden, playable, self.lead + gain)


def as_move(action: int, size: int) -> Move:
    """Read an action: the index of a square to shoot, or the board's area more to guess it."""
    guessing, index = divmod(action, size * size)
    return (guess if guessing else shoot)(square_at(index, size))
