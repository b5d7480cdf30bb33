"""`arena replay --debug`: noticing a step that does not end."""

import faulthandler
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from pathlib import Path
from typing import Any, Self

from arena.game import IllegalMove
from arena.referee.bank import TimeBank
from arena.sandbox.host.script import Turn
from arena.sandbox.host.strategy import HostConfig, LoadedStrategy
from arena.sandbox.wall_clock import wall_seconds

_MOST_EXTRA_SECONDS = 10
_WAITS_FOR_A_PERSON = frozenset({"builtins.breakpoint", "builtins.input", "pdb.Pdb"})


def patience(limit: float) -> float:
    """Return the wall time after which a step is clearly over its limit, even on a slow machine."""
    return min(wall_seconds(limit), limit + _MOST_EXTRA_SECONDS)


def stopped(step: str, limit: float) -> str:
    return f"{step} was stopped after {patience(limit):.3g} s. Its limit is {limit:.3g} s."


class Watchdog:
    """Writes a line about the step to a file, and the stacks after it if the step takes too long.

    The parent process then ends this one. `faulthandler` has a thread in C for this, which works on
    Windows too, and while the strategy holds the interpreter's lock.
    """

    def __init__(self, file: Path) -> None:
        self._file = file.open("wb", buffering=0)
        if sys.platform != "win32":
            faulthandler.register(signal.SIGUSR2, self._file)
        sys.addaudithook(self._on_event)

    @contextmanager
    def watching(self, step: str, limit: float) -> Iterator[None]:
        self._file.seek(0)
        self._file.truncate()
        self._file.write(f"{stopped(step, limit)}\n".encode())
        if not sys.gettrace():  # A debugger that has breakpoints set slows all code.
            faulthandler.dump_traceback_later(patience(limit), file=self._file)
        try:
            yield
        finally:
            faulthandler.cancel_dump_traceback_later()

    @staticmethod
    def _on_event(event: str, arguments: object) -> None:
        if event in _WAITS_FOR_A_PERSON:
            faulthandler.cancel_dump_traceback_later()


class WatchedStrategy(LoadedStrategy):
    """A strategy that is fed a script, with a watchdog on each of its steps."""

    _watchdog: Watchdog

    @classmethod
    def load_watched(cls, config: HostConfig, watchdog: Watchdog) -> Self:
        with watchdog.watching("Its import", config.limits.startup_seconds):
            strategy = cls.load(config)
        strategy._watchdog = watchdog
        return strategy

    def begin(self, seed: int, seat: int = 0, bank: TimeBank | None = None) -> None:
        limit = min(self._limits.startup_seconds, self._limits.game_seconds or inf)
        with self._watchdog.watching("Its constructor", limit):
            super().begin(seed)

    def take_turn(self, turn: Turn) -> str:
        if turn.time_left is not None:
            self.set_time_left(turn.time_left)
        with self._watchdog.watching(f"Move {turn.ply}", turn.limit(self._limits)):
            move = self.choose_move(turn.news)
            # The game is not here to give its own reason.
            while self._limits.retries and move != turn.recorded and not self.is_legal(move):
                move = self.retry_move(IllegalMove(f"{move}: it is not a legal move"))
            return move

    def is_legal(self, move: str) -> bool:
        return move in map(self._observer.spell, self.view.legal_moves)

    def game_over(self, news: Any) -> None:
        with self._watchdog.watching("Its game_over", self._limits.game_over_seconds):
            super().game_over(news)
