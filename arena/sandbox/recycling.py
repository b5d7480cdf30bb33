"""Deciding between two games whether a process is kept, or replaced by a new one."""

import time
from collections.abc import Callable

from arena.sandbox.limits import Usage, inherited_limit
from arena.sandbox.process import MeteredProcess

_THREADS_END_WITHIN = 0.1
# Some leaks cannot be measured, such as a log handler for each game. So every process is replaced
# after 500 games, or later if a restart would add more than 1% to the player's time.
_MIN_GAMES, _MIN_START_UPS = 500, 100


class Recycler:
    """Compares a process with how it was when it had just loaded its strategy."""

    def __init__(self, process: MeteredProcess, allowance: Usage) -> None:
        self._process = process
        self._allowance = allowance
        self._at_start = process.usage()
        self._start_up_seconds = process.total_spent
        self._max_seconds = inherited_limit("RLIMIT_CPU") / 2
        self._games = 0

    def leak(self, collect_garbage: Callable[[], object]) -> str:
        """Measure the process's leftovers after a game, and name any that are too many."""
        self._games += 1
        if not self._excess():
            return ""
        collect_garbage()
        deadline = time.monotonic() + _THREADS_END_WITHIN
        while (excess := self._excess()) and self._process.leftovers.active_threads:
            if time.monotonic() > deadline:
                break
            time.sleep(0.002)
        return excess

    def _excess(self) -> str:
        self._process.leftovers = self._process.usage().since(self._at_start)
        return self._process.leftovers.describe_beyond(self._allowance)

    def is_old(self) -> bool:
        seconds = self._process.total_spent
        has_paid_off = seconds > _MIN_START_UPS * self._start_up_seconds
        return (self._games >= _MIN_GAMES and has_paid_off) or seconds > self._max_seconds
