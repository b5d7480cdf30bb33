"""The conditions that a run's games are played under."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

ISOLATIONS = ("sandbox", "process", "none")
RANKINGS = ("wins", "score")


@dataclass(frozen=True)
class Limits:
    """The `[limits]` of a tournament file."""

    move_seconds: float = 1.0
    startup_seconds: float = 30.0
    memory_mb: int = 2048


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

    @property
    def phase_seed(self) -> str:
        """What the games' seeds derive from. No user's seed has a line end in it."""
        return f"{self.seed}\n{self.phase}" if self.phase else self.seed
