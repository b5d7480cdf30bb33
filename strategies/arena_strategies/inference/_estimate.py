"""Estimates for puzzles with too many layouts to list, by belief propagation."""

from random import Random

import numpy as np

from arena_strategies.inference._grid import Array, adjacency, as_rows, indices
from arena_strategies.inference._puzzle import Puzzle
from arena_strategies.inference._repair import draw_and_repair

_ROUNDS = 30
_TINY = 1e-9


class Estimate:
    """Approximate probabilities of a puzzle, with the same methods as `Exact`."""

    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle = puzzle
        self._chances = _propagate(puzzle)

    def chances(self) -> Array:
        return self._chances

    def numbers(self) -> Array:
        """Treat the squares as independent, which overrates what a shot would tell."""
        near = adjacency(self.puzzle.size)
        slots = np.argsort(-near, axis=1, kind="stable")[:, :8]
        around = self._chances[slots] * np.take_along_axis(near, slots, axis=1)
        numbers: Array = _sum_of_coins(around.T) * (1 - self._chances)
        return numbers

    def sample(self, rng: Random) -> int:
        return draw_and_repair(self.puzzle, self._chances, rng)


def _propagate(puzzle: Puzzle) -> Array:
    """Let each clue tell its squares their log odds, given what the other clues told them."""
    area = puzzle.size**2
    unknown = as_rows([puzzle.unknown], puzzle.size)[0]
    # A row of 8 slots for each clue. Unused slots point past the board.
    slots = np.array([[*indices(squares), *[area] * 8][:8] for squares, _ in puzzle.clues])
    used = slots < area
    frogs = np.array([frogs for _, frogs in puzzle.clues])
    clue = np.arange(len(frogs))
    others = np.array([[other for other in range(8) if other != slot] for slot in range(8)])

    messages = np.zeros(slots.shape)
    evidence: Array = np.zeros(area + 1)
    for _ in range(_ROUNDS):
        prior = _fit_prior(evidence[:area][unknown > 0], puzzle.hidden)
        heard = _sigmoid(prior + evidence[slots] - messages) * used
        rest = _sum_of_coins(heard.T[others.T])  # [frogs on the other slots, slot, clue]
        odds = (rest[frogs - 1, :, clue] + _TINY**2) / (rest[frogs, :, clue] + _TINY**2)
        # Half steps, or clues that overlap would swing to and fro.
        messages = (messages + np.log(odds).clip(-12, 12) * used) / 2
        evidence = np.bincount(slots.ravel(), messages.ravel(), area + 1)
    prior = _fit_prior(evidence[:area][unknown > 0], puzzle.hidden)
    chances: Array = _sigmoid(prior + evidence[:area]).clip(_TINY, 1 - _TINY) * unknown
    return chances


def _fit_prior(evidence: Array, frogs: int) -> float:
    """Find the log odds, common to all squares, at which their chances add up to `frogs`."""
    low, high = -40.0, 40.0
    for _ in range(24):
        middle = (low + high) / 2
        low, high = (middle, high) if _sigmoid(middle + evidence).sum() < frogs else (low, middle)
    return low


def _sum_of_coins(coins: Array) -> Array:
    """Return, at [n, ...], the chance of n heads among up to 8 coins along the first axis."""
    totals = np.zeros((9, *coins.shape[1:]))
    totals[0] = 1
    for coin in coins:
        heads = totals[:-1] * coin
        totals *= 1 - coin
        totals[1:] += heads
    return totals


def _sigmoid(log_odds: Array) -> Array:
    chances: Array = 1 / (1 + np.exp(-log_odds))
    return chances
