"""A process that does the server's heavy work, one job at a time.

It stays between jobs, since starting it takes as long as a check. It is only ever stopped by
SIGKILL, which every job must survive anyway.
"""

import os
import pickle
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar, cast

from arena.errors import ArenaError, TooFewPlayers
from arena.runner.workers.process import take_standard_streams
from arena.sandbox.orphans import exit_with_parent
from arena.text import describe_error

T = TypeVar("T")
_BOOT = f"import sys; sys.path[:] = sys.argv[3:]; from {__name__} import main; main()"


class Helper:
    def __init__(self, niceness: int) -> None:
        self._niceness = niceness
        self._thread = ThreadPoolExecutor(1)  # Linux kills the process when this thread ends.
        self._process: subprocess.Popen[bytes] | None = None
        self._is_closed = False

    def submit(self, job: Callable[[], T]) -> Future[T]:
        """The job and its result are pickled. Whatever goes wrong becomes an `ArenaError`."""
        return self._thread.submit(self._run, job)

    def close(self) -> None:
        self._is_closed = True
        if process := self._process:
            process.kill()
        self._thread.submit(self._end)
        self._thread.shutdown()

    def _run(self, job: Callable[[], T]) -> T:
        try:
            process = self._started()
            assert process.stdin and process.stdout
            pickle.dump(job, process.stdin)
            process.stdin.flush()
            result = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            self._end()
            raise ArenaError(f"A helper process has failed ({describe_error(error)}).") from None
        if isinstance(result, Exception):
            raise result
        return cast(T, result)

    def _started(self) -> "subprocess.Popen[bytes]":
        if not self._process or self._process.poll() is not None:
            self._end()
            arguments = [str(os.getpid()), str(self._niceness), *map(os.path.abspath, sys.path)]
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _BOOT, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                process_group=0,  # Ctrl-C is for the server.
            )
        if self._is_closed:  # It was closed while the process was being started.
            self._process.kill()
        return self._process

    def _end(self) -> None:
        if process := self._process:
            with suppress(OSError), process:
                process.kill()
            process.wait()
        self._process = None


def main() -> None:
    parent, niceness = map(int, sys.argv[1:3])
    exit_with_parent(parent, signal.SIGKILL)
    os.nice(niceness)
    jobs, results = take_standard_streams()
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        while True:
            pickle.dump(outcome_of(pickle.load(jobs)), results)
            results.flush()


def outcome_of(job: Callable[[], object]) -> object:
    """An error is sent as its text, since not every class of error can be unpickled."""
    try:
        return job()
    except TooFewPlayers as error:
        return TooFewPlayers(str(error))
    except (ArenaError, OSError) as error:
        return ArenaError(str(error))
    except Exception as error:  # A bug must not cost anyone an upload, or stop the server.
        traceback.print_exc()
        return ArenaError(f"Arena has failed: {describe_error(error)}")
