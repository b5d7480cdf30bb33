"""The workers of a run, and the pool of them on this machine."""

import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from heapq import nlargest
from itertools import count
from typing import Any, NamedTuple, Protocol

from arena.errors import ArenaError
from arena.players.seats.pool import memory_budget
from arena.results.storage.run_spec import RunSpec
from arena.runner.workers.process import WorkerProcess
from arena.runner.workers.state import WorkerState
from arena.runner.workers.tasks import LoadCheck, LoadResult, PlayBlock, Result, Task
from arena.sandbox.limits import MB

_MAX_CHOICES = 128


class WorkerPool(Protocol):
    def size(self) -> int:
        """Return how many workers there are now, or raise if the run cannot continue."""

    def choices(self) -> int:
        """Return how many more tasks than usual should wait, for the workers to choose among."""

    def submit(self, task: Task[Result]) -> Future[Result]:
        """Have some worker run the task."""


class _Job(NamedTuple):
    number: int
    task: Task[Any]
    players: frozenset[str]
    future: Future[Any]


class _EndChildren:
    def run(self, worker: WorkerState) -> None:
        worker.seat_pool.close()


class _LocalPool:
    """Runs tasks in order on all workers, unless memory is short.

    Then only as many workers play as have room for a game, and each prefers its loaded players.
    """

    def __init__(self, spec: RunSpec, workers: Sequence[WorkerProcess]) -> None:
        self._spec = spec
        self._workers = workers
        # On Windows, strategies run inside the workers and need no room of their own.
        self._room = memory_budget() if hasattr(os, "sysconf") else 0
        self._sizes: dict[str, int] = {}
        self._game_bytes = 0
        self._is_load_check = self._is_closed = False
        self._numbers = count()
        self._waiting: list[_Job] = []
        self._changed = threading.Condition()
        for place in range(len(workers)):
            threading.Thread(target=self._serve, args=(place,), daemon=True).start()

    def size(self) -> int:
        return self._workers_with_room_for(self._game_bytes)

    def _working(self) -> int:
        """Return how many workers may take the present tasks."""
        conditions = self._spec.conditions
        if self._is_load_check and conditions.isolation != "none":  # Sizes are not known yet.
            return self._workers_with_room_for(conditions.limits.memory_mb * MB)
        return self.size()

    def _workers_with_room_for(self, needed: int) -> int:
        fitting = int(self._room // needed) if needed else len(self._workers)
        return max(1, min(fitting, len(self._workers)))

    def choices(self) -> int:
        """Allow at most 2 for each player. Otherwise a stopped run would be far from balanced."""
        if any(worker.holdings.is_short_of_memory for worker in self._workers):
            return min(2 * len(self._spec.players), _MAX_CHOICES)
        return 0

    def submit(self, task: Task[Result]) -> Future[Result]:
        players = task.block[0].players if isinstance(task, PlayBlock) else ()
        job = _Job(next(self._numbers), task, frozenset(players), Future())
        with self._changed:
            self._is_load_check = isinstance(task, LoadCheck)
            self._waiting.append(job)
            self._changed.notify_all()
        return job.future

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        for worker in self._workers:
            worker.stop()

    def _serve(self, place: int) -> None:
        worker = self._workers[place]
        while job := self._next_job(place):
            sizes = {name: self._sizes.get(name, 0) for name in job.players}
            try:
                result = worker.run(job.task, self._working(), sizes)
            except Exception as error:
                job.future.set_exception(error)
            else:
                if not (isinstance(result, LoadResult) and result.exclusion):
                    self._learn_sizes(worker)
                job.future.set_result(result)

    def _next_job(self, place: int) -> _Job | None:
        worker = self._workers[place]
        with self._changed:
            while not self._is_closed:
                if place >= self._working():
                    if worker.holdings.loaded:  # The others need its room before they go on.
                        with suppress(ArenaError):
                            worker.run(_EndChildren(), 1, {})
                elif self._waiting:
                    return self._waiting.pop(self._best_job(worker.holdings.loaded))
                self._changed.wait()
        return None

    def _best_job(self, loaded: frozenset[str]) -> int:
        """Return the place of the first job that starts the fewest processes.

        Only the `choices` jobs after the oldest may overtake it, so that none waits forever.
        """
        last = self._waiting[0].number + self.choices()
        starts = [len(job.players - loaded) for job in self._waiting if job.number <= last]
        return starts.index(min(starts))

    def _learn_sizes(self, worker: WorkerProcess) -> None:
        with self._changed:
            for name, size in worker.holdings.sizes.items():
                if size > self._sizes.get(name, 0):
                    self._sizes[name] = size
                    largest = sum(nlargest(len(self._spec.seats), self._sizes.values()))
                    self._game_bytes = 2 * largest if self._spec.conditions.paired else largest
                    self._changed.notify_all()


@contextmanager
def local_pool(spec: RunSpec) -> Iterator[WorkerPool]:
    with ExitStack() as stack:
        workers = []
        for _ in range(spec.workers):
            workers.append(WorkerProcess(spec))
            stack.callback(workers[-1].close)
        pool = _LocalPool(spec, workers)
        stack.callback(pool.close)
        yield pool
