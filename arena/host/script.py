"""One player's part in a recorded game, which `arena replay --debug` feeds to its code."""

from typing import Any, NamedTuple


class Turn(NamedTuple):
    ply: int
    news: Any
    recorded: str | None
    """`None` for the turn on which the player forfeited."""
    time_left: float | None = None


class Script(NamedTuple):
    seed: int
    seat: int
    opening: list[Any]
    """The news of the turns that the opening played for it."""
    turns: list[Turn]
    last_news: Any
    stop_at: int | None
    detail: str
