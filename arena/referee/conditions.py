"""The conditions that a run's games are played under."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import inf
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # Every strategy's process imports this module, and few need that one.
    from arena.referee.own_game import GameCode

ISOLATIONS = ("sandbox", "process", "none")
RANKINGS = ("wins", "score")
SHORT_SEED = 20
"""A seed with fewer characters may be found by trying."""

Book = tuple[tuple[str, ...], ...]
"""The moves of each opening, as the game records them."""


@dataclass(frozen=True)
class Limits:
    """The `[limits]` of a tournament file."""

    move_seconds: float = 1.0
    """Infinite if only the time bank limits a move."""
    startup_seconds: float = 30.0
    memory_mb: int = 2048
    game_seconds: float | None = None
    increment_seconds: float = 0.0
    retries: int = 0
    """How many further tries a player gets after an illegal move."""

    @property
    def game_over_seconds(self) -> float:
        """The time for `game_over`. Under a bank alone, that is a move's default."""
        return Limits.move_seconds if self.move_seconds == inf else self.move_seconds

    def move_limit(self, time_left: float | None) -> float:
        """Return the time that a move may use, with this much in the bank or with no bank."""
        return self.move_seconds if time_left is None else min(self.move_seconds, time_left)


@dataclass(frozen=True)
class Conditions:
    """What decides a game, apart from its players. Reuse needs equal conditions."""

    game: str
    rules: Mapping[str, Any]
    limits: Limits
    isolation: str
    seed: str
    phase: int = 0
    """It rises with each run that is seeded from another, whose deals have been shown."""
    openings: int | Book = 0
    """How many random moves begin each game, or a book."""
    paired: bool = False
    """Whether each deal and opening is played from both seats."""
    game_hash: str = ""
    """It changes with the game's code. A run in store version 1 or 2 has none."""
    is_own_game: bool = False
    """Whether the game is a user's file or class, and not an installed one."""
    game_code: "GameCode | None" = field(default=None, compare=False)
    """The code of such a game. A store does not keep it, so see `SavedRun.conditions`."""

    @property
    def phase_seed(self) -> str:
        """What the games' seeds derive from. No user's seed has a line end in it."""
        return f"{self.seed}\n{self.phase}" if self.phase else self.seed
