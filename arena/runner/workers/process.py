"""A worker process, and the main process's handle to it.

It is a plain subprocess and not a pool's, so that the same worker serves this machine and
Dask's daemonic ones, needs no `__main__` guard, and leaves no helper process behind.
"""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Mapping
from contextlib import suppress
from typing import BinaryIO, cast

from arena.errors import ArenaError, GameError
from arena.players.seats.pool import Holdings
from arena.results.storage.run_spec import RunSpec
from arena.runner.workers.state import WorkerState
from arena.runner.workers.tasks import Result, Task
from arena.sandbox import scratch
from arena.sandbox.interpreter import DETERMINISTIC_ENV
from arena.sandbox.orphans import exit_with_parent
from arena.text import describe_error

_BOOT = f"import sys; sys.path[:] = sys.argv[3:]; from {__name__} import serve; serve()"


class WorkerProcess:
    """Linux kills the worker when the thread that started it ends."""

    def __init__(self, spec: RunSpec) -> None:
        self._spec = spec
        # Strategies in the worker's own process could ignore SIGTERM.
        kill = getattr(signal, "SIGKILL", signal.SIGTERM)
        self._stop = kill if spec.conditions.isolation == "none" else signal.SIGTERM
        self._is_stopped = False
        self.holdings = Holdings()
        """As they were after the last task."""
        self._replacing = threading.Lock()
        self._start()

    def _start(self) -> None:
        self._unsent: RunSpec | None = self._spec
        self._scratch = os.path.realpath(tempfile.mkdtemp(prefix="arena-"))
        arguments = [str(os.getpid()), str(int(self._stop)), *map(os.path.abspath, sys.path)]
        self._process = subprocess.Popen(
            # In UTF-8 mode, as a child is, since under `none` the strategies run in this process.
            [sys.executable, "-P", "-X", "utf8", "-c", _BOOT, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **DETERMINISTIC_ENV, "TMPDIR": self._scratch},
            process_group=0 if os.name == "posix" else None,  # Ctrl-C is for the main process.
        )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def run(self, task: Task[Result], workers: int, sizes: Mapping[str, int]) -> Result:
        """Run a task as one of a machine's `workers`. `sizes` has what its players have held."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        try:
            pickle.dump((self._unsent, task, workers, sizes), requests)
            requests.flush()
            self._unsent = None
            answer, must_be_replaced, self.holdings = pickle.load(replies)
        except (OSError, EOFError, pickle.UnpicklingError):
            status = self._process.wait()
            how = f"exit status {status}" if status >= 0 else signal.strsignal(-status)
            raise ArenaError(f"A worker process died ({how}). Nobody forfeits for it.") from None
        if isinstance(answer, ArenaError):
            raise answer
        with self._replacing:
            if must_be_replaced and not self._is_stopped:
                self._end()
                self._start()
        return cast(Result, answer)

    def stop(self) -> None:
        with self._replacing:
            self._is_stopped = True
            self._process.send_signal(self._stop)

    def close(self) -> None:
        self.stop()
        self._end()

    def _end(self) -> None:
        self._process.send_signal(self._stop)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        self._process.kill()
        self._process.wait()
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                assert pipe
                pipe.close()
        scratch.remove(self._scratch)


def serve() -> None:
    """Run tasks until the main process stops this one, or dies."""
    parent, stop = map(int, sys.argv[1:3])
    del sys.argv[1:]
    state: WorkerState | None = None
    own_folder = os.environ["TMPDIR"]

    def clean_up_and_exit(*_: object) -> None:
        # Not SIG_IGN: Python prints a traceback if a second signal comes while that is set.
        signal.signal(signal.SIGTERM, lambda *_: None)
        if hasattr(signal, "alarm"):
            signal.alarm(3)  # Ends the process if the clean-up hangs.
        with suppress(Exception):
            if state:
                state.seat_pool.close()
        scratch.remove(own_folder)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, clean_up_and_exit)
    exit_with_parent(parent, stop)
    requests, replies = take_standard_streams()

    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            spec, task, workers, sizes = pickle.load(requests)
            try:
                state = state or WorkerState(spec)
                state.seat_pool.expect(workers, sizes)
                result = task.run(state)
                reply = result, state.must_be_replaced(), state.seat_pool.holdings()
                answer = pickle.dumps(reply)
            except Exception as error:
                answer = pickle.dumps((_as_arena_error(error), False, Holdings()))
            replies.write(answer)
            replies.flush()
    clean_up_and_exit()


def take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Return standard input and output, and put them out of reach of plugins and strategies."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, replies


def _as_arena_error(error: Exception) -> ArenaError:
    if not isinstance(error, ArenaError):
        return ArenaError(f"A worker cannot continue: {describe_error(error)}")
    # A plugin's author will want to know where. A `GameError` already says so.
    if error.__cause__ and not isinstance(error, GameError):
        where = traceback.extract_tb(error.__cause__.__traceback__)[-1]
        return ArenaError(f"{error} ({where.filename}, line {where.lineno})")
    return error
