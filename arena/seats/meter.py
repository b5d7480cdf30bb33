"""Measuring a strategy's process from outside, where it cannot lie."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol


class Vitals(NamedTuple):
    alive: bool
    runnable: bool
    """It has a processor, or is queueing for one."""
    resident_bytes: int


class Meter(Protocol):
    seconds: Callable[[], float]
    """The processor time of all its threads."""

    def vitals(self) -> Vitals: ...


def meter_for(pid: int) -> Meter:
    return LinuxMeter(pid) if sys.platform == "linux" else PortableMeter(pid)


class LinuxMeter:
    def __init__(self, pid: int) -> None:
        self._stat = Path(f"/proc/{pid}/stat")
        # The clock that clock_getcpuclockid(3) would name.
        self.seconds: Callable[[], float] = partial(time.clock_gettime, (~pid << 3) | 2)

    def vitals(self) -> Vitals:
        state, *fields = self._stat.read_bytes().rpartition(b")")[2].split()
        resident_bytes = int(fields[20]) * os.sysconf("SC_PAGE_SIZE")
        return Vitals(state not in b"ZX", state == b"R", resident_bytes)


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

    def vitals(self) -> Vitals:
        try:
            status, resident_bytes = self._process.status(), self._process.memory_info().rss
        except self._gone:
            return Vitals(False, False, 0)
        # macOS calls a sleeping process "running", so waiting for a processor cannot be told.
        return Vitals(status != "zombie", False, resident_bytes)


def folder_bytes(folder: str, enough: int) -> int:
    """Return the room that a folder's contents take, or stop counting beyond `enough`."""
    total, folders = 0, [folder]
    while folders:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    # Even an empty file costs the disk something, and us time.
                    total += max(entry.stat(follow_symlinks=False).st_size, 64_000)
                    if total > enough:
                        return total
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        except FileNotFoundError:
            continue
        except OSError:  # A folder that was made so that it cannot be measured.
            return enough + 1
    return total
