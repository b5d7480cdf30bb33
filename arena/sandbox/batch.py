"""Running a command to its end, with limits on all the processes that it starts.

The limits are measured over its process group, which it cannot leave. Cgroups would need root.
"""

import os
import re
import select
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from typing import NamedTuple

from arena.errors import ArenaError
from arena.sandbox import interpreter, scratch
from arena.sandbox.affinity import pinned_to_core
from arena.sandbox.launcher import READY, Launch
from arena.sandbox.limits import MB
from arena.sandbox.meter import GroupMeter
from arena.sandbox.output import OutputBuffer
from arena.sandbox.syscalls import SYSTEM_SIGNALS
from arena.sandbox.wall_clock import WallClock
from arena.text import one_line

# Colors, and Java's echo of the options that Arena gives it.
_NOISE = re.compile(r"(?m)\x1b\[[\d;]*m|^Picked up JAVA_TOOL_OPTIONS.*\n")
_TICK_SECONDS = 0.02
# A process that ends between two ticks, and that nobody waits for, looks like one that was kept
# waiting. So 1% of the waiting time counts, or an endless chain of them would never be stopped.
_COUNTED_WAITING = 0.01
_LONGEST_TICK = 0.25  # A longer one means that this process was suspended.


class BatchLimits(NamedTuple):
    seconds: float
    """Running, sleeping and blocking count. Waiting for a processor does not."""
    memory_mb: int
    disk_mb: int
    tasks: int
    """Processes and threads together."""


class Outcome(NamedTuple):
    failure: str
    """It completes a sentence about the command, and is empty after a success."""
    output: str
    was_killed: bool = False
    """Whether the system killed it."""
    exceeded_limit: bool = False


def run(launch: Launch, limits: BatchLimits) -> Outcome:
    """Run a command. None of its processes is left afterward."""
    temporary = tempfile.mkdtemp(prefix="build-")
    try:
        batch = _Batch(launch, temporary, limits)
        try:
            exceeded = batch.wait()
        finally:
            status, output = batch.end()
    finally:
        scratch.remove(temporary)
    if not output.startswith(READY.decode()):
        last_line = one_line(output.strip().rpartition("\n")[2])
        raise ArenaError(
            f"A process for {launch.executable} ended before it was ready. {last_line}"
        )
    failure = exceeded or (f"ended with exit status {status}" if status else "")
    was_killed = not exceeded and -status in SYSTEM_SIGNALS
    output = _NOISE.sub("", output.removeprefix(READY.decode()))
    return Outcome(failure, output, was_killed, bool(exceeded))


class _Batch:
    def __init__(self, launch: Launch, temporary: str, limits: BatchLimits) -> None:
        self._folders = launch.folder, temporary
        self._limits = limits
        self._max_bytes = scratch.folder_bytes(launch.folder, sys.maxsize) + limits.disk_mb * MB
        self._printed = OutputBuffer()
        self._output, prints = os.pipe()
        no_input = os.open(os.devnull, os.O_RDONLY)
        try:
            # On one core, it cannot start many processes between two ticks.
            with pinned_to_core():
                self._child = subprocess.Popen(
                    [*launch.command(), *map(str, (os.getpid(), no_input, prints))],
                    stdin=subprocess.DEVNULL,
                    stdout=prints,
                    stderr=prints,
                    pass_fds=(no_input, prints),
                    env=interpreter.environment(temporary),
                    cwd=os.sep,
                    start_new_session=True,
                )
        finally:
            os.close(prints)
            os.close(no_input)
        os.set_blocking(self._output, False)
        self._meter = GroupMeter(self._child.pid, limits.tasks)

    def wait(self) -> str:
        """Wait for the first process to end, or name the limit that was exceeded."""
        clock, waited = WallClock(self._meter), 0.0
        while self._child.poll() is None:
            self._meter.find_members()
            waited += min(clock.tick().excused, _LONGEST_TICK)
            if exceeded := self._exceeded(clock.seconds + _COUNTED_WAITING * waited):
                return exceeded
            self._read_output(_TICK_SECONDS)
        self._kill()
        self._meter.find_members()
        return self._exceeded(clock.seconds)

    def _exceeded(self, seconds: float) -> str:
        limits, used = self._limits, self._meter.usage()
        if seconds > limits.seconds:
            return f"took more than its {limits.seconds:g} s"
        if used.threads > limits.tasks:
            return f"had more than {limits.tasks} processes and threads"
        if used.resident_bytes > limits.memory_mb * MB:
            return f"used more than its {limits.memory_mb:,} MB of memory"
        named = sum(scratch.folder_bytes(folder, self._max_bytes) for folder in self._folders)
        if named + used.temporary_bytes > self._max_bytes:
            return f"wrote more than {limits.disk_mb:,} MB of files"
        return ""

    def _read_output(self, seconds: float) -> None:
        """Collect output for this long, or until the first process ends."""
        deadline, poll = time.monotonic() + seconds, select.poll()
        poll.register(self._output, select.POLLIN)
        while poll.poll(1000 * max(deadline - time.monotonic(), 0)):
            if not self._printed.write(os.read(self._output, 2**16)):
                with suppress(subprocess.TimeoutExpired):
                    self._child.wait(seconds)
                return
            if time.monotonic() > deadline:
                return

    def _kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._child.pid, signal.SIGKILL)

    def end(self) -> tuple[int, str]:
        if self._child.returncode is None:
            self._kill()
        status = self._child.wait()
        self._read_output(1)  # Until the last process has closed the pipe.
        os.close(self._output)
        return status, self._printed.take()
