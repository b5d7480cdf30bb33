"""Measuring a strategy's process from outside, where the strategy cannot falsify it."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

TICK_MS = 10
_LONGEST_TICK = 0.25  # A longer tick means that the worker itself was paused.


class ProcessStatus(NamedTuple):
    alive: bool
    resident_bytes: int


class Meter(Protocol):
    seconds: Callable[[], float]
    """The processor time of all the process's threads."""

    def status(self) -> ProcessStatus: ...

    def queued_seconds(self) -> dict[str, float]:
        """Return how long each thread has waited for a processor, where that is known."""


def meter_for(pid: int) -> Meter:
    return LinuxMeter(pid) if sys.platform == "linux" else PortableMeter(pid)


class LinuxMeter:
    def __init__(self, pid: int) -> None:
        self._folder = f"/proc/{pid}"
        # The clock that clock_getcpuclockid(3) would name.
        self.seconds: Callable[[], float] = partial(time.clock_gettime, (~pid << 3) | 2)

    def status(self) -> ProcessStatus:
        descriptor = os.open(f"{self._folder}/stat", os.O_RDONLY)  # A file object is far slower.
        try:
            state, *fields = os.read(descriptor, 4096).rpartition(b")")[2].split(maxsplit=22)
        finally:
            os.close(descriptor)
        resident_bytes = int(fields[20]) * os.sysconf("SC_PAGE_SIZE")
        return ProcessStatus(state not in b"ZX", resident_bytes)

    def queued_seconds(self) -> dict[str, float]:
        queued = {}
        for thread in Path(self._folder, "task").iterdir():
            with suppress(OSError):  # The thread has just ended.
                queued[thread.name] = int((thread / "schedstat").read_bytes().split()[1]) / 1e9
        return queued


class PortableMeter:
    """For macOS, which has neither /proc nor a clock for another process."""

    def __init__(self, pid: int) -> None:
        import psutil

        self._process = psutil.Process(pid)
        self._gone = psutil.Error
        self._last = 0.0
        self.seconds: Callable[[], float] = self._seconds

    def _seconds(self) -> float:
        with suppress(self._gone):
            self._last = sum(self._process.cpu_times()[:2])
        return self._last

    def status(self) -> ProcessStatus:
        try:
            status, resident_bytes = self._process.status(), self._process.memory_info().rss
        except self._gone:
            return ProcessStatus(False, 0)
        return ProcessStatus(status != "zombie", resident_bytes)

    def queued_seconds(self) -> dict[str, float]:
        return {}


class WallClock:
    """Times one wait for a process, less the worker's own pauses and the queue for a processor."""

    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self._queued_before = meter.queued_seconds()
        self._read_at = time.monotonic()
        self._watched = 0.0

    def is_due(self) -> bool:
        """Say whether it is time to check the limits, however often output ends the wait."""
        return time.monotonic() - self._read_at >= TICK_MS / 2000

    def has_passed(self, seconds: float) -> bool:
        now = time.monotonic()
        self._watched += min(now - self._read_at, _LONGEST_TICK)
        self._read_at = now
        if self._watched <= seconds:
            return False
        # The thread that queued longest: a sum would grow with every thread that it started.
        queued = self._meter.queued_seconds()
        waits = (total - self._queued_before.get(thread, 0) for thread, total in queued.items())
        return self._watched - max(waits, default=0) > seconds
