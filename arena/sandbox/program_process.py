"""A program's process, which has requests on standard input and answers on standard output."""

import array
import fcntl
import os
import select
import termios
import time
from time import perf_counter

from arena.referee.seat import Forfeit
from arena.sandbox.launcher import GO
from arena.sandbox.limits import MB
from arena.sandbox.meter import process_group
from arena.sandbox.process import MeteredProcess
from arena.sandbox.wall_clock import WallClock

_EXIT_SECONDS = 0.25


class ProgramProcess(MeteredProcess):
    # A program that forgot to flush its answer would otherwise be awaited for minutes.
    max_idle_seconds = 5.0

    def _request_pipe(self) -> tuple[int, int]:
        read_end, write_end = os.pipe()
        # On macOS, only this end tells how much is unread.
        self._read_end = open(os.dup(read_end), "rb", buffering=0)  # noqa: PTH123, SIM115
        return read_end, write_end

    def await_reading(self, line: bytes, limit: float) -> None:
        """Let the launcher start the program, and wait until that has read this first line.

        That ends its start-up, which is charged to `limit` and not to the first request.
        """
        self._asked_at = perf_counter()
        wall, idle_before = WallClock(self._meter), self.idle_seconds
        try:
            os.write(self._requests, GO + line)
            while self._unread_bytes():
                self._read_events(self._poll.poll(1))
                if wall.is_due():
                    self._enforce_limits(wall, idle_before, limit)
        except Forfeit:
            self.close()
            raise
        self._read_end.close()  # Otherwise a write would not fail once it has closed its input.
        self.total_spent += self.uncharged_seconds()
        self.resident_bytes = 0  # That may have been the launcher's.
        self.inspect()

    def has_children(self) -> bool:
        return any(pid != self._child.pid for pid in process_group(self._child.pid))

    def _unread_bytes(self) -> int:
        count = array.array("i", [0])
        fcntl.ioctl(self._read_end.fileno(), termios.FIONREAD, count)
        return count[0]

    def _found_ended(self) -> None:
        """Leave the crash for a read to find, since an answer may still be in the pipe."""
        events = dict(self._poll.poll(0)).get(self._replies, 0)
        if not events & select.POLLHUP:
            super()._found_ended()

    def drain(self) -> None:
        """Collect standard output too, where a line may have followed the last answer."""
        for _ in range(16):
            has_data = False
            for descriptor, _ in self._poll.poll(0):
                if descriptor == self._output:
                    has_data |= self._read_output()
                elif data := os.read(descriptor, 2**16):
                    self._reader.feed(data)
                    has_data = True
            if not has_data:
                return

    def close(self) -> None:
        """End its input, which tells it to exit, and kill it if it does not do so at once."""
        self._read_end.close()
        if not self.closed and self._child.returncode is None:
            self.resume()
            with open(os.devnull, "wb") as nothing:  # noqa: PTH123
                os.dup2(nothing.fileno(), self._requests, inheritable=False)
            wall = WallClock(self._meter)
            while wall.seconds < _EXIT_SECONDS and self._may_go_on():
                self.drain()
                time.sleep(0.001)
                wall.tick()
        super().close()

    def _may_go_on(self) -> bool:
        alive, resident_bytes = self._meter.status()
        return alive and resident_bytes - self.leftovers.resident_bytes <= self._memory_mb * MB
