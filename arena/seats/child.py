"""Isolation `process` and `sandbox`: the strategy runs in a child process."""

import signal
import sys
from typing import Any

from arena.host.strategy import HostConfig
from arena.referee.seat import Forfeit, Limits
from arena.sandbox.output import OutputBuffer
from arena.sandbox.process import Process


class ChildSeat:
    """Keeps one process from game to game, and replaces it when it has been closed."""

    def __init__(self, config: HostConfig, limits: Limits, sandboxed: bool) -> None:
        self._config = config
        self._limits = limits
        self._sandboxed = sandboxed
        self._process: Process | None = None
        self._printed = OutputBuffer()
        self._is_paused = False
        self._fault: Forfeit | None = None
        self._opponent: ChildSeat | None = None
        self.seconds: list[float] = []

    @property
    def resident_bytes(self) -> int:
        return self._process.resident_bytes if self._process else 0

    def begin(self, seed: int) -> None:
        self.seconds, self._fault = [], None
        limit = self._limits.startup_seconds
        if self._process and self._process.is_alive():
            if self._is_paused:
                self._process.resume()
        else:
            self.close()
            self._process = Process(self._config, self._limits, self._sandboxed, self._printed)
            self._process.on_wait = self._watch_opponent
            try:
                self._process.ask("load", None, limit)
            except Forfeit:
                self.close()
                raise
        self._is_paused = False
        self._process.ask("begin", seed, limit)

    def choose_move(self, news: Any) -> str:
        assert self._process
        if self._fault:
            raise self._fault
        move = self._process.ask("choose_move", news, self._limits.move_seconds)
        self.seconds.append(self._process.spent)
        return move

    def game_over(self, news: Any) -> None:
        # Waiting for the answer keeps a fault of this game from landing in the next.
        if self._process and not self._process.closed:
            self._process.ask("game_over", news, self._limits.move_seconds)

    def _watch_opponent(self) -> None:
        """Its threads can take memory while it waits. A fault is kept for its own next turn."""
        if (other := self._opponent) and other._process and not other._process.closed:
            try:
                other._process.inspect()
            except Forfeit as fault:
                other._fault = fault
                other.close()

    def watch(self, opponent: object) -> None:
        self._opponent = opponent if isinstance(opponent, ChildSeat) else None

    def take_output(self) -> str:
        if self._process and not self._process.closed:
            self._process.drain()
        return self._printed.take()

    def pause(self) -> None:
        """Pause the process until its next game, so that a stray thread cannot run unwatched."""
        # Elsewhere, a paused process could not notice its parent's death.
        if self._process and sys.platform == "linux":
            self._process.signal(signal.SIGSTOP)
            self._is_paused = True

    def close(self) -> None:
        if self._process:
            self._process.close()
