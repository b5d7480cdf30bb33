"""The workers of a run, and the one bounded loop that keeps them busy."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from queue import SimpleQueue
from typing import Any, Protocol

from arena.runner import interrupts
from arena.workers.process import WorkerProcess
from arena.workers.tasks import Block, Job, LoadResult, Played


class WorkerPool(Protocol):
    def size(self) -> int:
        """Return how many workers there are now, or raise if the run cannot go on."""

    def submit(self, method: str, argument: object) -> Future[Any]:
        """Have some worker call a method of its `WorkerState`."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _LocalPool:
    def __init__(self, workers: list[WorkerProcess], threads: ThreadPoolExecutor) -> None:
        self._size = len(workers)
        self._threads = threads
        self._idle: SimpleQueue[WorkerProcess] = SimpleQueue()
        for worker in workers:
            self._idle.put(worker)

    def size(self) -> int:
        return self._size

    def submit(self, method: str, argument: object) -> Future[Any]:
        return self._threads.submit(self._call, method, argument)

    def _call(self, method: str, argument: object) -> Any:
        worker = self._idle.get()
        try:
            return worker.call(method, argument)
        finally:
            self._idle.put(worker)


@contextmanager
def local_pool(job: Job) -> Iterator[WorkerPool]:
    with ExitStack() as stack:
        workers = []
        for _ in range(job.workers):
            workers.append(WorkerProcess(job))
            stack.callback(workers[-1].close)
        threads = ThreadPoolExecutor(len(workers))
        try:
            yield _LocalPool(workers, threads)
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            for worker in workers:
                worker.stop()


def audition(workers: WorkerPool, names: Iterable[str]) -> dict[str, LoadResult]:
    return {answer.name: answer for answer in _answers(workers, "audition", iter(names), deque())}


def play(workers: WorkerPool, schedule: Iterable[Block]) -> Iterator[Played]:
    """Play every block, and yield the games as they come in.

    What a worker did not get to in its second is split into pieces of the size that it did get
    to, so a slow pair spreads over all the workers, and none idles at the end.
    """
    leftovers: deque[Block] = deque()
    for played in _answers(workers, "play", iter(schedule), leftovers):
        rounds, size = played.block.rounds, len(played.records)
        for start in range(size, len(rounds), size):
            leftovers.append(replace(played.block, rounds=rounds[start : start + size]))
        yield played


def _answers(
    workers: WorkerPool, method: str, tasks: Iterator[Any], first: deque[Any]
) -> Iterator[Any]:
    """Hand out the tasks, and those that the caller adds to `first`, two a worker at most."""
    pending: set[Future[Any]] = set()
    while True:
        room = 2 * max(workers.size(), 1)
        while len(pending) < room and (task := first.popleft() if first else next(tasks, None)):
            pending.add(workers.submit(method, task))
        if not pending:
            return
        done, pending = wait(pending, timeout=0.1, return_when=FIRST_COMPLETED)
        interrupts.check()
        # Finished games are kept, even if another worker has failed.
        for future in sorted(done, key=lambda future: future.exception() is not None):
            yield future.result()
