"""What the referee needs of a player."""

from dataclasses import dataclass
from typing import Any, Protocol

from arena.game import Termination

ISOLATIONS = ("sandbox", "process", "none")


@dataclass(frozen=True)
class Limits:
    """The `[limits]` of a tournament file."""

    move_seconds: float = 1.0
    startup_seconds: float = 30.0
    memory_mb: int = 2048


class Forfeit(Exception):
    """A strategy's fault. `reason` completes a sentence that starts with the player's name."""

    def __init__(self, termination: Termination, reason: str, traceback: str = "") -> None:
        super().__init__(termination, reason, traceback)
        self.termination = termination
        self.reason = reason
        self.traceback = traceback

    def __str__(self) -> str:
        return self.reason

    @classmethod
    def illegal(cls, why: object) -> "Forfeit":
        return cls(Termination.ILLEGAL_MOVE, f"made an illegal move: {why}")

    @classmethod
    def overtime(cls, seconds: float) -> "Forfeit":
        return cls(Termination.TIMEOUT, f"used more than its {seconds:g} s of processor time")


class Seat(Protocol):
    """A player, wherever it runs. Any method raises `Forfeit` for the strategy's faults."""

    seconds: list[float]
    """The processor time of each move in this game."""

    def begin(self, seed: int) -> None:
        """Construct the strategy for a new game."""

    def choose_move(self, news: Any) -> str: ...

    def game_over(self, news: Any) -> None: ...
