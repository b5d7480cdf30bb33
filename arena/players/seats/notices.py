"""Warnings about a player that slows the run, but does not forfeit."""

from enum import Enum, auto
from typing import NamedTuple


class NoticeKind(Enum):
    LEAKS = auto()
    WAITS = auto()
    EXITS = auto()
    FORKS = auto()
    SLOW_GAME_OVER = auto()


class Notice(NamedTuple):
    kind: NoticeKind
    text: str
    """It completes a sentence that starts with the player's name."""

    @classmethod
    def leaks(cls, what: str) -> "Notice":
        return cls(
            NoticeKind.LEAKS,
            f"leaks {what}, so its process has to be replaced now and then. Close what a game "
            "opens, end its threads, and load shared data at import.",
        )

    @classmethod
    def waits(cls, seconds: float) -> "Notice":
        return cls(
            NoticeKind.WAITS,
            f"slows the run: it slept or blocked for {seconds:,.1f} s in one game.",
        )


EXITS = Notice(
    NoticeKind.EXITS,
    "exits between games, so it has to be started again. One process plays many games: "
    "go on reading until the input ends.",
)
FORKS = Notice(
    NoticeKind.FORKS,
    "starts another process, which no limit covers and the sandbox would refuse. In place "
    "of a script that starts the program, put the program itself in its command.",
)
SLOW_GAME_OVER = Notice(
    NoticeKind.SLOW_GAME_OVER, "keeps taking too long in game_over, which is no longer called."
)
