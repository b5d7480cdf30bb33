"""The conditions of play."""

from dataclasses import dataclass

ISOLATIONS = ("sandbox", "process", "none")


@dataclass(frozen=True)
class Limits:
    """The `[limits]` of a tournament file."""

    move_seconds: float = 1.0
    startup_seconds: float = 30.0
    memory_mb: int = 2048
