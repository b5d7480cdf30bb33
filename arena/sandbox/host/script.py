"""One player's part in a recorded game, which `arena replay --debug` feeds to its code."""

from typing import Any, NamedTuple

from arena.referee.conditions import Limits


class Turn(NamedTuple):
    ply: int
    news: Any
    recorded: str | None
    """`None` for the turn on which the player forfeited."""
    time_left: float | None = None

    def limit(self, limits: Limits) -> float:
        """Return the time for this move. A seat that failed before it began has no `time_left`."""
        return limits.move_limit(limits.game_seconds if self.time_left is None else self.time_left)


class Script(NamedTuple):
    seed: int
    seat: int
    opening: list[Any]
    """The news of the turns that the opening played for it."""
    turns: list[Turn]
    last_news: Any
    stop_at: int | None
    detail: str
