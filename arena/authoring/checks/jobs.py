"""Running a check's jobs side by side, and giving up on their games at a deadline."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf
from typing import TypeVar

from arena.players.seats.pool import memory_budget
from arena.results.storage.run_spec import RunSpec
from arena.runner import interrupts
from arena.runner.listener import Listener
from arena.runner.workers.pool import WorkerPool, local_pool
from arena.runner.workers.tasks import Result, Task
from arena.sandbox.cgroup import usable_cores
from arena.sandbox.limits import MB

T = TypeVar("T")


class OutOfTime(Exception):
    """A deadline has passed while games were being played."""


class Deadline:
    def __init__(self, seconds: float = inf) -> None:
        self._end = time.monotonic() + seconds

    @property
    def seconds_left(self) -> float:
        return self._end - time.monotonic()

    def cancel(self) -> None:
        self._end = -inf

    @contextmanager
    def pool(self, spec: RunSpec) -> Iterator[WorkerPool]:
        """Yield workers. Waiting for them after the deadline raises `OutOfTime`."""
        with local_pool(spec) as workers:
            yield _PoolWithDeadline(workers, self)


@dataclass(frozen=True)
class _PoolWithDeadline:
    workers: WorkerPool
    deadline: Deadline

    def size(self) -> int:
        """Whoever waits for a task asks this ten times a second."""
        if self.deadline.seconds_left < 0:
            raise OutOfTime
        return self.workers.size()

    def choices(self) -> int:
        return self.workers.choices()

    def submit(self, task: Task[Result]) -> Future[Result]:
        return self.workers.submit(task)


def jobs_at_once(spec: RunSpec) -> int:
    """Each job needs a core, and room for a player of any size."""
    most = min(spec.workers, usable_cores(), len(spec.players))
    if spec.conditions.isolation != "none":
        most = min(most, int(memory_budget() // (spec.conditions.limits.memory_mb * MB)))
    return max(most, 1)


def side_by_side(
    jobs: Sequence[tuple[str, Callable[[], T]]],
    at_once: int,
    deadline: Deadline,
    listener: Listener,
) -> list[T]:
    """Return the jobs' results in order. Each comes with the status to show while waiting for it.

    Ctrl-C or an error cancels the deadline, which ends the jobs that play under it.
    """
    with interrupts.deferred(), ThreadPoolExecutor(at_once) as threads:
        futures, results = [(status, threads.submit(job)) for status, job in jobs], []
        try:
            for status, future in futures:
                with listener.status(status):
                    while wait([future], timeout=0.1).not_done:
                        interrupts.check()
                results.append(future.result())
            interrupts.check()
        except BaseException:
            threads.shutdown(wait=False, cancel_futures=True)
            deadline.cancel()
            raise
    return results
