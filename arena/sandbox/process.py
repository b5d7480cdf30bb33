"""A child process that answers requests, held to its limits on time and memory."""

import os
import select
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from math import inf
from os import read, write
from time import perf_counter
from typing import Any, Protocol

from arena.game import Termination
from arena.referee.seat import Cause, Forfeit
from arena.sandbox import interpreter, scratch
from arena.sandbox.access import NO_ACCESS, Access
from arena.sandbox.affinity import move_to_core
from arena.sandbox.limits import MB, SCRATCH_MB, Usage
from arena.sandbox.meter import QueueTime, meter_for
from arena.sandbox.output import OutputBuffer
from arena.sandbox.syscalls import SYSTEM_SIGNALS
from arena.sandbox.wall_clock import TICK_MS, ChargingWallClock, WallClock, wall_seconds

_SHORT_REPLY_BYTES, _READ_BYTES = 256, 2**15
_SECONDS_BETWEEN_INSPECTIONS = TICK_MS / 2000
_NETWORK_TICK_MS = 200  # Many workers may be waiting on a few cores.
_DUMP_SECONDS, _DUMP_BYTES = 0.25, 2**18
# After any other fault, a late reply could still come, or the memory is still held.
_RECOVERABLE = (Termination.ERROR, Termination.ILLEGAL_MOVE)


class ReplyReader(Protocol):
    """Both methods return the text of a whole reply, or else `None`, and may raise `Forfeit`."""

    @property
    def read_whole(self) -> Callable[[bytes], str | None]:
        """A shortcut for a reply that comes in one read. Other data is then given to `feed`."""

    def feed(self, data: bytes) -> str | None: ...


class MeteredProcess:
    """A child with a pipe for requests, one for replies and one for what it prints.

    `command` gets three more arguments: this process's id, and the first two pipes' descriptors.
    """

    max_idle_seconds = inf
    """How long the process may sleep or block in one answer, whatever the limit."""

    def __init__(
        self,
        command: Sequence[str],
        cwd: str,
        memory_mb: int,
        printed: OutputBuffer,
        reader: ReplyReader,
        access: Access = NO_ACCESS,
    ) -> None:
        self._access = access
        self._memory_mb = memory_mb
        self._printed = printed
        self._reader = reader
        self._read_whole = reader.read_whole
        self._charging_clock: WallClock | None = None
        self._first_tick_ms = TICK_MS
        self._next_inspection = 0.0
        self._is_paused = False
        self.spent = 0.0
        """The processor time charged for the last request, also if that failed."""
        self.total_spent = 0.0
        self.wall_seconds = 0.0
        """The wall clock's reading for the last answer."""
        self.excused_seconds = 0.0
        """The time that the wall clock has left out, in all answers since this was reset."""
        self.idle_seconds = 0.0
        """How long the process has slept or blocked, in all answers since this was reset."""
        self.leftovers = Usage()
        """What ended games have left in the process, which does not count toward its limits."""
        self.resident_bytes = 0
        """The most memory that the process has been seen to hold."""
        self.closed = False
        self.on_wait: Callable[[], None] = lambda: None
        """Called now and then while the process works, also over many quick answers."""
        self.on_timeout: Callable[[], None] = lambda: None
        """Called before the process is killed for a timeout."""
        self._start(command, cwd)

    def _start(self, command: Sequence[str], cwd: str) -> None:
        self._scratch = tempfile.mkdtemp(prefix="strategy-")
        child_reads, self._requests = self._request_pipe()
        self._replies, child_replies = os.pipe()
        self._output, child_prints = os.pipe()
        try:
            self._child = subprocess.Popen(
                [*command, *map(str, (os.getpid(), child_reads, child_replies))],
                stdin=subprocess.DEVNULL,
                stdout=child_prints,
                stderr=child_prints,
                pass_fds=(child_reads, child_replies),
                env=self._access.environment | interpreter.environment(self._scratch),
                cwd=cwd,
                start_new_session=True,  # No terminal to type into, and a group to kill.
            )
        finally:
            for descriptor in (child_reads, child_replies, child_prints):
                os.close(descriptor)
        os.set_blocking(self._requests, False)
        os.set_blocking(self._output, False)
        self._poll = select.poll()
        self._poll.register(self._replies, select.POLLIN)
        self._poll.register(self._output, select.POLLIN)
        self._only_a_reply = [(self._replies, select.POLLIN)]
        self._meter = meter_for(self._child.pid)
        self._cpu_seconds = self._meter.seconds
        self.queue = QueueTime(self._child.pid)

    def _request_pipe(self) -> tuple[int, int]:
        return os.pipe()

    def is_alive(self) -> bool:
        """Say whether the process is running. One that has ended by itself is closed."""
        if not self.closed and self._child.poll() is not None:
            self.close()
        return not self.closed

    def ask(self, request: bytes, limit: float) -> str:
        """Return the answer to a request, charging all the time used since the last answer.

        Every move takes this path. So the usual case, a short reply that comes at once, is
        written out here without further calls, and `_await_reply` handles all the others.
        """
        self._asked_at = perf_counter()
        try:
            try:
                try:
                    unsent = request[write(self._requests, request) :]
                except OSError:
                    unsent = request
                events = self._poll.poll(1 if unsent else self._first_tick_ms)
                if unsent or events != self._only_a_reply:
                    return self._await_reply(unsent, b"", events, limit)
                received = read(self._replies, _SHORT_REPLY_BYTES)
                answer = self._read_whole(received) if received else None
                return self._await_reply(b"", received, [], limit) if answer is None else answer
            finally:
                self.wall_seconds = perf_counter() - self._asked_at
                if not self.closed:
                    used = self._cpu_seconds()
                    self.spent = spent = used - self.total_spent
                    self.total_spent = used
                    if spent > limit:
                        raise Forfeit.overtime(limit)
                    # Filling memory takes processor time, so quick moves need not each be checked.
                    if used > self._next_inspection:
                        self._next_inspection = used + _SECONDS_BETWEEN_INSPECTIONS
                        self.inspect()
                        self.on_wait()
        except Forfeit as fault:
            if fault.termination == Termination.TIMEOUT and not self.closed:
                self.on_timeout()
            if fault.termination not in _RECOVERABLE or fault.cause is Cause.MALFORMED_REPLY:
                self.close()
            raise

    def ask_charging_idle(self, request: bytes, limit: float) -> tuple[str, float]:
        """Ask, with sleeping and blocking counted toward the limit. Return the time taken too."""
        clock = ChargingWallClock(self._meter, has_output=lambda: self._poll.poll(0))
        self._charging_clock, self._first_tick_ms = clock, clock.tick_ms
        try:
            answer = self.ask(request, limit)
        finally:
            self._charging_clock, self._first_tick_ms = None, TICK_MS
        if (seconds := self.spent + clock.charged_idle) > limit:
            self.close()
            raise Forfeit.overtime(limit)
        return answer, seconds

    def _await_reply(self, unsent: bytes, received: bytes, events: list[Any], limit: float) -> str:
        """Send and receive the rest, collect output, and enforce the limits while waiting."""
        wall, idle_before = self._charging_clock or WallClock(self._meter), self.idle_seconds
        if self._access.network:
            wall.tick_ms = _NETWORK_TICK_MS
        self.spent = 0.0  # If it crashes, its clock can no longer be read.
        while True:
            answer = self._reader.feed(received) if received else self._read_events(events)
            if answer is not None:
                if unsent:
                    raise Forfeit.malformed()
                wall.stop()
                return answer
            if wall.is_due():
                self._enforce_limits(wall, idle_before, limit)
            if unsent:
                try:
                    unsent = unsent[write(self._requests, unsent) :]
                except BlockingIOError:
                    pass  # The pipe is full. The wall clock handles a child that never reads.
                except BrokenPipeError:
                    raise self._crash() from None
            received, events = b"", self._poll.poll(1 if unsent else wall.tick_ms)

    def _read_events(self, events: list[Any]) -> str | None:
        # What was printed before an answer is read before it, and so belongs to its move.
        for descriptor, _ in sorted(events, key=lambda event: event[0] != self._output):
            if descriptor == self._output:
                self._read_output()
            elif not (data := read(descriptor, _READ_BYTES)):
                raise self._crash()
            elif (answer := self._reader.feed(data)) is not None:
                return answer
        return None

    def _enforce_limits(self, wall: WallClock, idle_before: float, limit: float) -> None:
        self.spent = spent = self.uncharged_seconds()
        if spent > limit:
            raise Forfeit.overtime(limit)
        self.inspect()
        tick = wall.tick()
        self.idle_seconds += tick.idle
        self._asked_at += tick.excused
        self.excused_seconds += tick.excused
        if spent + wall.charged_idle > limit:
            raise Forfeit.overtime(limit)
        if wall.seconds > wall_seconds(limit):
            reason = f"gave no answer within the wall clock's {wall_seconds(limit):g} s"
            raise Forfeit(Termination.TIMEOUT, reason)
        max_idle = limit if self._access.network else self.max_idle_seconds
        if self.idle_seconds - idle_before > max_idle:
            reason = f"gave no answer, and did nothing for {max_idle:g} s"
            raise Forfeit(Termination.TIMEOUT, reason)
        self.on_wait()

    def reply_to_signal(self, number: int) -> bytes:
        """Send a signal, and return what the process then writes, until it falls silent."""
        os.kill(self._child.pid, number)
        wall, poll, output = WallClock(self._meter), select.poll(), b""
        poll.register(self._replies, select.POLLIN)
        deadline = _DUMP_SECONDS
        while wall.seconds < deadline and len(output) < _DUMP_BYTES:
            if poll.poll(TICK_MS):
                if not (data := read(self._replies, _READ_BYTES)):
                    break
                output += data
                wall.tick()
                deadline = min(wall.seconds + TICK_MS / 1000, 2 * _DUMP_SECONDS)
            else:
                wall.tick()
        return output

    def uncharged_seconds(self) -> float:
        """Return the processor time that has been used since the last answer."""
        return self._cpu_seconds() - self.total_spent

    def inspect(self) -> None:
        """Raise `Forfeit` unless the process is alive and within its limits on memory and files."""
        alive, resident_bytes = self._meter.status()
        if not alive:
            return self._found_ended()
        self.resident_bytes = max(self.resident_bytes, resident_bytes)
        if resident_bytes - self.leftovers.resident_bytes > self._memory_mb * MB:
            raise Forfeit(Termination.MEMORY, f"used more than its {self._memory_mb} MB of memory")
        temporary_bytes = self._folder_bytes() + self._meter.deleted_bytes()
        if temporary_bytes - self.leftovers.temporary_bytes > SCRATCH_MB * MB:
            raise Forfeit(Termination.MEMORY, f"kept more than {SCRATCH_MB} MB of temporary files")

    def _found_ended(self) -> None:
        raise self._crash()

    def usage(self) -> Usage:
        """Measure the process between two games, which also serves as an inspection."""
        self._next_inspection = self.total_spent + _SECONDS_BETWEEN_INSPECTIONS
        usage = self._meter.usage(self._folder_bytes())
        self.resident_bytes = max(self.resident_bytes, usage.resident_bytes)
        return usage

    def _folder_bytes(self) -> int:
        enough = SCRATCH_MB * MB + self.leftovers.temporary_bytes
        return scratch.folder_bytes(self._scratch, enough)

    def _crash(self) -> Forfeit:
        # The pipes close a moment before the exit status is there.
        wall = WallClock(self._meter)
        while (status := self._child.poll()) is None and wall.seconds < 1:
            time.sleep(0.001)
            wall.tick()
        if status is None:  # Decide first: the SIGKILL from `close` would look like the system's.
            is_alive = self._meter.status().alive
            reason = "closed its pipe to the referee" if is_alive else "ended its main thread"
        self.close()
        return Forfeit(Termination.CRASH, reason) if status is None else exit_forfeit(status)

    def _read_output(self) -> bool:
        try:
            data = read(self._output, 65536)
        except BlockingIOError:
            return False
        if not data:
            with suppress(KeyError):
                self._poll.unregister(self._output)
        return bool(self._printed.write(data))

    def drain(self) -> None:
        """Collect what has been printed, but not endlessly if a thread keeps printing."""
        for _ in range(16):
            if not (self._poll.poll(0) and self._read_output()):
                break

    def pause(self) -> None:
        """Stop the process until `resume`, so that a stray thread cannot run unmetered."""
        if sys.platform == "linux":  # Elsewhere, it could then not notice its parent's death.
            self._signal(signal.SIGSTOP)
            self._is_paused = True

    def resume(self) -> None:
        """Continue a paused process, on the worker's present core."""
        if self._is_paused:
            move_to_core(self._child.pid)
            self._signal(signal.SIGCONT)
            self._is_paused = False

    def _signal(self, number: int) -> None:
        """Signal the process and any that it started."""
        if not self.closed:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._child.pid, number)

    def close(self) -> None:
        if self.closed:
            return
        self._signal(signal.SIGKILL)
        self.closed = True
        self._child.wait()
        self.drain()
        for descriptor in (self._requests, self._replies, self._output):
            os.close(descriptor)
        scratch.remove(self._scratch)


def exit_forfeit(status: int) -> Forfeit:
    """Return the forfeit for a process that ended with this status."""
    if status >= 0:
        return Forfeit(Termination.CRASH, f"crashed (exit status {status})")
    if -status in SYSTEM_SIGNALS:
        reason = f"was ended by {signal.Signals(-status).name}"
        return Forfeit(Termination.CRASH, reason, cause=Cause.KILLED)
    # The seccomp filter turns a strategy's own SIGKILL into SIGSYS.
    how = signal.strsignal(signal.SIGKILL if -status == signal.SIGSYS else -status)
    # Writing to a mapped file on a full disk gives SIGBUS.
    cause = Cause.NO_DISK_SPACE if -status == signal.SIGBUS else None
    return Forfeit(Termination.CRASH, f"crashed ({how})", cause=cause)
