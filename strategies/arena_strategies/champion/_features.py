"""What the networks see. Every function takes a batch, as NumPy's cost is mostly per call.

The constants only bring each feature to a range of about one. A change here needs new weights.
"""

from collections.abc import Sequence
from math import log

import numpy as np

from arena_strategies.champion._position import Position
from arena_strategies.inference._exact import solve_exactly
from arena_strategies.inference._grid import Array, adjacency, as_rows
from arena_strategies.inference._puzzle import Puzzle

_ROUNDING = 1e-9


class Hunts:
    """One player's hunt in each position of a batch, as arrays of [position, square]."""

    def __init__(self, puzzles: Sequence[Puzzle], playable: Array) -> None:
        size = puzzles[0].size
        beliefs = [belief for puzzle in puzzles if (belief := solve_exactly(puzzle))]
        assert len(beliefs) == len(puzzles), "the networks are for five frogs"
        facts = [(b.puzzle.hidden, b.free.bit_count(), b.free_frogs) for b in beliefs]
        self.hidden, self.room, self.free_frogs = np.array(facts).T
        self.log_placements = np.array([log(belief.placements) for belief in beliefs])
        self.layouts = sum([len(group) for b in beliefs for group in b.frontier.groups.values()])
        self.near = adjacency(size)
        self.playable = playable

        # A square is free (next to no clue), in doubt, a sure frog, or safe to shoot.
        frontier = np.array([belief.frontier_chances() for belief in beliefs])
        self.free = as_rows([b.free if b.free_frogs else 0 for b in beliefs], size).astype(float)
        self.density = (self.free_frogs / np.maximum(self.room, 1))[:, None]
        self.chances = frontier + self.density * self.free
        self.sure = self.chances > 1 - _ROUNDING
        self.doubt = frontier * ~self.sure
        self.safe = playable * (self.chances == 0)
        unsure = self.chances * ~self.sure
        self.likeliest = unsure >= np.maximum(unsure.max(axis=1)[:, None] - _ROUNDING, _ROUNDING)

        # A shot explores the free squares in its reach, and splits those in doubt.
        self.reach = self.free @ self.near
        self.doubt_near = self.doubt @ self.near
        odd = self.doubt_near - np.floor(self.doubt_near)
        self.split = 4 * odd * (1 - odd)
        self.insight = self.split + 3 * np.minimum(self.reach * self.density, 0.35)

    def progress(self) -> list[Array]:
        """Say in a few numbers how far the hunt has come."""
        return [
            self.hidden / 3,
            self.hidden == 1,
            self.sure.sum(axis=1) / 2,
            self.free_frogs / 2,
            np.minimum(self.free_frogs, 1),
            self.free.sum(axis=1) / 60,
            self.log_placements / 8,
            self.doubt.sum(axis=1) / 2,
            (self.chances * self.likeliest).max(axis=1) * 2,
        ]

    def prospects(self) -> list[Array]:
        """Say in more detail what is left to do, and what the next move could achieve."""
        room = self.free.sum(axis=1)
        unsure = self.hidden - self.sure.sum(axis=1)
        likeliest = np.sort(self.doubt, axis=1)[:, -6:]
        return [
            *(self.hidden > frogs for frogs in (2, 3, 4)),
            *(unsure > frogs for frogs in (0, 1, 2)),
            *(2 * likeliest.T),
            np.log1p(room) / 3,
            np.log1p(self.log_placements),
            room * self.free_frogs / (self.free_frogs + 1) / 40,
            np.clip(self.free_frogs - 1, 0, 1),
            np.sqrt(self.density[:, 0]) * 2,
            (self.doubt > 0).sum(axis=1) / 10,
            (self.doubt**2).sum(axis=1),
            -(self.doubt * np.log(self.doubt + _ROUNDING)).sum(axis=1) / 3,
            # Scattered free squares take more shots to explore than a block does.
            (self.free / (1 + self.reach)).sum(axis=1) / 10,
            (self.free * (self.reach < 2)).sum(axis=1) / 5,
            (self.reach * self.safe).max(axis=1) / 4,
            (self.reach * self.playable).max(axis=1) / 6,
            (self.split * self.safe).max(axis=1),
            (self.split * self.playable).max(axis=1),
            (self.insight * self.safe).max(axis=1),
            (self.insight * self.playable - 4 * self.chances).max(axis=1).clip(0),
        ]

    def squares(self) -> list[Array]:
        """Describe each square."""
        return [
            self.chances * 2,
            np.sqrt(self.chances) * 2,
            self.free,
            self.sure,
            self.safe,
            self.likeliest,
            self.reach / 4,
            self.reach * self.density * 2,
            self.doubt_near,
            self.split,
            self.doubt**2 @ self.near * 2,
            (self.doubt > 0) @ self.near / 4,
            (self.free / (1 + self.reach)) @ self.near,
        ]


class Features:
    """Both hunts of a batch of positions, and how they bear on each other."""

    def __init__(self, positions: Sequence[Position]) -> None:
        size = positions[0].rules.size
        playable = as_rows([position.playable for position in positions], size).astype(float)
        self.my_frogs = as_rows([position.my_hidden for position in positions], size).astype(float)
        self.mine = Hunts([position.mine for position in positions], playable)
        self.theirs = Hunts([position.theirs for position in positions], playable + self.my_frogs)
        self.lead = np.array([position.lead for position in positions])
        self.lead_if_i_finish = np.array([position.lead_if_i_finish for position in positions])
        self.exposes = (self.my_frogs * ~self.theirs.sure) @ self.mine.near

    def of_positions(self) -> Array:
        """Return the value network's input, at [position, feature]."""
        mine, theirs, my_frogs = self.mine, self.theirs, self.my_frogs
        discreet = mine.playable * (self.exposes == 0)
        suspicion = np.sort(theirs.chances * my_frogs, axis=1)[:, -5:]
        unseen, suspected = my_frogs * theirs.free, my_frogs * (theirs.doubt > 0)
        # Where they may shoot next: mostly on informative squares, and rarely on risky ones.
        aim = np.exp(4 * theirs.insight - 16 * theirs.chances) * theirs.playable
        aim /= aim.sum(axis=1)[:, None]
        columns = [
            *self._standing(),
            *(self._spare_misses() > misses for misses in range(-8, 8)),
            *mine.prospects(),
            *theirs.prospects(),
            *suspicion.T,
            *np.sqrt(suspicion.T),
            suspected.sum(axis=1) / 2,
            (unseen * theirs.reach).sum(axis=1) / 12,
            (aim * (unseen @ mine.near)).sum(axis=1) * 2,
            (aim * (suspected @ mine.near)).sum(axis=1),
            (aim * my_frogs).sum(axis=1) * 8,
            (aim * mine.insight).sum(axis=1),
            (aim * theirs.insight).sum(axis=1),
            (theirs.likeliest * my_frogs).sum(axis=1) / theirs.likeliest.sum(axis=1).clip(1),
            (mine.reach * discreet).max(axis=1) / 6,
            (mine.reach * discreet * mine.safe).max(axis=1) / 4,
            (mine.split * discreet * mine.safe).max(axis=1),
            ((mine.insight - theirs.insight / 2) * discreet * mine.safe).max(axis=1),
            (mine.free * theirs.free).sum(axis=1) / 60,
            (mine.doubt * theirs.free).sum(axis=1),
            (theirs.doubt * mine.free).sum(axis=1),
            (mine.chances * (self.exposes > 0)).sum(axis=1),
        ]
        return np.array(columns).T

    def of_squares(self) -> Array:
        """Return the policy network's input, at [position, square, feature]."""
        theirs, near = self.theirs, self.mine.near
        suspected = (self.my_frogs * (theirs.doubt > 0)) @ near
        planes = [
            *self.mine.squares(),
            *theirs.squares(),
            self.exposes,
            self.exposes @ near / 4,
            suspected,
            abs(suspected - theirs.doubt_near),
            (self.my_frogs * theirs.doubt) @ near * 2,
            *(column[:, None] for column in self._standing()),
        ]
        stacked = np.empty((len(planes), *self.my_frogs.shape))
        for row, plane in zip(stacked, planes, strict=True):
            row[:] = plane
        return stacked.transpose(1, 2, 0)

    def _spare_misses(self) -> Array:
        """The lead that is not explained by frogs found, counted in wrong guesses."""
        misses: Array = (self.lead + 5 * (self.mine.hidden - self.theirs.hidden)) / 3
        return misses

    def _standing(self) -> list[Array]:
        misses = self._spare_misses()
        return [
            *self.mine.progress(),
            *self.theirs.progress(),
            (self.my_frogs * self.theirs.free).sum(axis=1) / 2,
            (self.my_frogs * self.theirs.chances).sum(axis=1) / 2,
            misses.clip(-12, 12) / 4,
            # By how many misses each of us would win, by finishing before the other finds more.
            np.tanh((2 * self.theirs.hidden + misses + 0.5) / 2),
            np.tanh((2 * self.mine.hidden - misses + 0.5) / 2),
        ]
