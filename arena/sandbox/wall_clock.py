"""The wall clock, which stops a strategy that sleeps or blocks, however busy the machine is."""

import time
from collections.abc import Callable
from typing import NamedTuple

from arena.sandbox.meter import Meter

TICK_MS = 10
_LONGEST_TICK = 0.25  # A longer tick means that the worker itself was paused.
_SECOND_LOOK = 0.0005


def wall_seconds(limit: float) -> float:
    """Return the wall time allowed for a step with this much processor time."""
    return 4 * limit + 2


class Tick(NamedTuple):
    idle: float
    """The seconds in which the process slept or blocked."""
    excused: float
    """The seconds in which the machine kept the process or the worker waiting."""


class WallClock:
    """Accounts for the time of one wait for a process.

    It samples the threads' states. The kernel's own count of time in the queue for a processor
    is kept for each thread, and is lost when that thread ends.
    """

    tick_ms = TICK_MS

    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self._read_at, self._cpu_seconds = time.monotonic(), meter.seconds()
        self.seconds = 0.0
        """The time so far in which the process ran, slept or blocked."""
        self.charged_idle = 0.0
        """The part of its sleeping and blocking that counts toward its limit."""

    def is_due(self) -> bool:
        """Say whether it is time to check the limits, however often output ends the wait."""
        return time.monotonic() - self._read_at >= self.tick_ms / 2000

    def tick(self) -> Tick:
        """Account for the time since the last tick."""
        now, cpu_seconds = time.monotonic(), self._meter.seconds()
        elapsed = now - self._read_at
        watched = min(elapsed, _LONGEST_TICK)
        running = min(cpu_seconds - self._cpu_seconds, watched)
        idle = 0.0 if running > watched / 2 or self._is_kept_waiting() else watched - running
        self._read_at, self._cpu_seconds = now, cpu_seconds
        self.seconds += running + idle
        return Tick(idle, elapsed - running - idle)

    def stop(self) -> None:
        """The process has answered."""

    def _is_kept_waiting(self) -> bool:
        if not self._meter.is_runnable():
            return False
        # It shares the worker's core, so it may be waiting only for this very check to end.
        time.sleep(_SECOND_LOOK)
        return self._meter.is_runnable()


class ChargingWallClock(WallClock):
    """Charges sleeping and blocking, as a time bank does. In doubt, it charges too little."""

    tick_ms = 1  # At first, so that a short sleep is seen.

    def __init__(self, meter: Meter, has_output: Callable[[], object]) -> None:
        super().__init__(meter)
        self._has_output = has_output
        self._was_idle = False

    def tick(self) -> Tick:
        tick = super().tick()
        # A process that has just answered looks idle, however long it was kept waiting.
        if not (tick.idle and self._has_output()):
            self._was_idle = tick.idle > 0
            self.charged_idle += min(tick.idle, 2 * TICK_MS / 1000)
        if self.seconds > TICK_MS / 1000:
            self.tick_ms = TICK_MS
        return tick

    def stop(self) -> None:
        if self._was_idle:
            elapsed = min(time.monotonic() - self._read_at, self.tick_ms / 1000)
            self.charged_idle += max(elapsed - (self._meter.seconds() - self._cpu_seconds), 0)
