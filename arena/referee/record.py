"""The record of a game that has been played."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from arena.game import Termination


class Timing(NamedTuple):
    """One player's time in one game. The total and the maximum are processor time."""

    moves: int
    total_seconds: float
    max_seconds: float
    wall_seconds: float | None = None
    """`None` in a store that was written without wall times."""


@dataclass(frozen=True)
class Record:
    """One game. Pairs of values are in seat order."""

    players: tuple[str, str]
    scores: tuple[float, float]
    termination: Termination
    setup: Any = field(repr=False)
    moves: tuple[str, ...] = field(repr=False)
    timing: tuple[Timing, Timing] = field(repr=False, compare=False)
    at_fault: int | None = None
    """The seat that forfeited."""
    detail: str = ""
    round_number: int = 1
    game: int = 1

    @property
    def result(self) -> float:
        """1, 0.5 or 0 for the first player. A forfeit loses, whatever the score."""
        if self.at_fault is not None:
            return float(self.at_fault)
        first, second = self.scores
        return 0.5 if first == second else float(first > second)

    @property
    def winner(self) -> str | None:
        first, second = self.players
        return {1: first, 0.5: None, 0: second}[self.result]
