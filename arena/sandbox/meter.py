"""Measuring a strategy's process from outside, where the strategy cannot falsify it."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from stat import S_ISREG
from typing import NamedTuple, Protocol, TypeVar

from arena.sandbox import syscalls
from arena.sandbox.limits import Usage

_T = TypeVar("_T")
_OWN_DESCRIPTORS = 6  # The standard streams, two pipes, and its /proc/self/maps.
_SHORTEST_WAIT = 0.001  # A quick game is not slowed by reading the kernel's count.


class ProcessStatus(NamedTuple):
    alive: bool
    resident_bytes: int


class Meter(Protocol):
    def seconds(self) -> float:
        """Return the processor time of all the process's threads."""

    def is_runnable(self) -> bool:
        """Say whether a thread is running or waiting for a processor or a disk, if known."""


def queue_seconds(thread: int | str = "thread-self") -> float:
    """Return how long a thread has waited for a processor, or 0 where that is not known."""
    try:
        return int(Path(f"/proc/{thread}/schedstat").read_bytes().split()[1]) / 1e9
    except OSError:
        return 0.0


class QueueTime:
    """Tells how much of the time in which a thread did not run was a wait for a processor."""

    def __init__(self, thread: int | str = "thread-self") -> None:
        self._thread = thread
        self._before = queue_seconds(thread)

    def waited(self, not_running: float, seen_waiting: float = 0.0) -> float:
        """Call it after each game, with the time in which that game's moves did not run.

        `seen_waiting` is sampled. Unlike the kernel's count, it covers all threads and throttling.
        """
        if not_running < _SHORTEST_WAIT:
            return 0.0
        before, self._before = self._before, queue_seconds(self._thread)
        return min(not_running, max(self._before - before, seen_waiting))


def process_group(leader: int) -> Iterator[int]:
    """Yield the ids of a process and of all that it has started, unless they left its group."""
    if sys.platform == "linux":
        ids = [int(name) for name in os.listdir("/proc") if name.isdigit()]  # noqa: PTH208
    else:
        import psutil

        ids = psutil.pids()
    for pid in ids:
        with suppress(OSError):  # It has just ended.
            if os.getpgid(pid) == leader:
                yield pid


def meter_for(pid: int) -> "LinuxMeter | PortableMeter":
    return LinuxMeter(pid) if sys.platform == "linux" else PortableMeter(pid)


class GroupMeter:
    """Adds up a process group, which nothing in the sandbox can leave."""

    def __init__(self, leader: int, most: int) -> None:
        self._leader, self._most = leader, most
        self._members: list[LinuxMeter | PortableMeter] = []
        self._seconds = 0.0

    def find_members(self) -> None:
        """Find the group's present processes, up to `most` + 1 of them."""
        self._members = []
        for pid in islice(process_group(self._leader), self._most + 1):
            with suppress(Exception):
                self._members.append(meter_for(pid))

    def _each(self, measure: Callable[["LinuxMeter | PortableMeter"], _T]) -> list[_T]:
        found = []
        for member in self._members:
            with suppress(Exception):  # It has just ended, and each meter has its own errors.
                found.append(measure(member))
        return found

    def seconds(self) -> float:
        # The sum falls for a moment when a process ends, until its parent has waited for it.
        self._seconds = max(self._seconds, sum(self._each(lambda each: each.family_seconds())))
        return self._seconds

    def usage(self) -> Usage:
        parts = self._each(lambda each: each.usage(0))
        return Usage(*map(sum, zip(*parts, strict=True)))

    def is_runnable(self) -> bool:
        answers = self._each(lambda each: each.is_runnable())
        return any(answers) or len(answers) < len(self._members)  # One that has ended was running.


class LinuxMeter:
    """proc(5) describes the files that it reads."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._folder = f"/proc/{pid}"
        self._page_bytes = os.sysconf("SC_PAGE_SIZE")
        # The clock that clock_getcpuclockid(3) would name.
        self.seconds: Callable[[], float] = partial(time.clock_gettime, (~pid << 3) | 2)

    def _read(self, name: str) -> bytes:
        descriptor = os.open(f"{self._folder}/{name}", os.O_RDONLY)  # A file object is far slower.
        try:
            return os.read(descriptor, 4096)
        finally:
            os.close(descriptor)

    def status(self) -> ProcessStatus:
        state, *fields = self._read("stat").rpartition(b")")[2].split(maxsplit=22)
        return ProcessStatus(state not in b"ZX", int(fields[20]) * self._page_bytes)

    def family_seconds(self) -> float:
        """Return its processor time, with that of the children that it has waited for."""
        ticks = self._read("stat").rpartition(b")")[2].split()[11:15]
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")

    def usage(self, named_bytes: int) -> Usage:
        """Measure the process, whose temporary folder holds `named_bytes`."""
        descriptors = self._descriptors()
        _, resident, _, _, _, data, _ = self._read("statm").split()
        threads = os.stat(f"{self._folder}/task").st_nlink - 2  # noqa: PTH116
        return Usage(
            int(resident) * self._page_bytes,
            int(data) * self._page_bytes,
            named_bytes + self._deleted_bytes(descriptors),
            descriptors,
            threads,
            sum(map(self._is_active, self._names("task"))) if threads > 1 else 0,
        )

    def _names(self, folder: str) -> list[str]:
        return os.listdir(f"{self._folder}/{folder}")  # noqa: PTH208

    def _descriptors(self) -> int:
        try:  # Since Linux 6.2, the folder's size is their number.
            return os.stat(f"{self._folder}/fd").st_size or len(self._names("fd"))  # noqa: PTH116
        except PermissionError:  # The process has ended.
            return 0

    def _is_active(self, thread: str) -> bool:
        """A pool's idle thread waits for a lock with no timeout, so it cannot wake by itself."""
        if int(thread) == self._pid:
            return False
        try:
            number, *arguments = self._read(f"task/{thread}/syscall").split()
        except OSError:  # It has just ended, or this machine lets nobody look.
            return True
        return not (number == b"%d" % syscalls.call_number("futex") and arguments[3] == b"0x0")

    def deleted_bytes(self) -> int:
        """Return the size of its open files that have no name."""
        return self._deleted_bytes(self._descriptors())

    def _deleted_bytes(self, descriptors: int) -> int:
        if descriptors <= _OWN_DESCRIPTORS:
            return 0
        sizes = {}
        with suppress(OSError):
            for name in self._names("fd"):
                with suppress(OSError):  # It has just been closed.
                    file = Path(self._folder, "fd", name).stat()
                    if S_ISREG(file.st_mode) and not file.st_nlink:
                        sizes[file.st_dev, file.st_ino] = file.st_size
        return sum(sizes.values())

    def is_runnable(self) -> bool:
        for thread in self._names("task"):
            try:
                if self._read(f"task/{thread}/stat").rpartition(b")")[2][1:2] in b"RD":
                    return True
            except OSError:  # The thread has just ended, so it was running.
                return True
        return False


class PortableMeter:
    """For macOS, which has neither /proc nor a clock for another process."""

    def __init__(self, pid: int) -> None:
        import psutil

        self._process = psutil.Process(pid)
        self._gone = psutil.Error
        self._last = 0.0

    def seconds(self) -> float:
        with suppress(self._gone):
            self._last = sum(self._process.cpu_times()[:2])
        return self._last

    def family_seconds(self) -> float:
        return float(sum(self._process.cpu_times()[:4]))

    def status(self) -> ProcessStatus:
        try:
            status, resident_bytes = self._process.status(), self._process.memory_info().rss
        except self._gone:
            return ProcessStatus(False, 0)
        return ProcessStatus(status != "zombie", resident_bytes)

    def usage(self, named_bytes: int) -> Usage:
        try:
            descriptors, threads = self._process.num_fds(), self._process.num_threads()
        except self._gone:
            return Usage()
        resident_bytes = self.status().resident_bytes
        return Usage(resident_bytes, 0, named_bytes, descriptors, threads, threads - 1)

    def deleted_bytes(self) -> int:
        return 0

    def is_runnable(self) -> bool:
        return False
