"""The workers of a run, and the pool of them on this machine."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from queue import SimpleQueue
from typing import Protocol

from arena.storage.run_spec import RunSpec
from arena.workers.process import WorkerProcess
from arena.workers.tasks import Result, Task


class WorkerPool(Protocol):
    def size(self) -> int:
        """Return how many workers there are now, or raise if the run cannot continue."""

    def submit(self, task: Task[Result]) -> Future[Result]:
        """Have some worker run the task."""


class _LocalPool:
    def __init__(self, workers: list[WorkerProcess], threads: ThreadPoolExecutor) -> None:
        self._size = len(workers)
        self._threads = threads
        self._idle: SimpleQueue[WorkerProcess] = SimpleQueue()
        for worker in workers:
            self._idle.put(worker)

    def size(self) -> int:
        return self._size

    def submit(self, task: Task[Result]) -> Future[Result]:
        return self._threads.submit(self._run, task)

    def _run(self, task: Task[Result]) -> Result:
        worker = self._idle.get()
        try:
            return worker.run(task)
        finally:
            self._idle.put(worker)


@contextmanager
def local_pool(spec: RunSpec) -> Iterator[WorkerPool]:
    with ExitStack() as stack:
        workers = []
        for _ in range(spec.workers):
            workers.append(WorkerProcess(spec))
            stack.callback(workers[-1].close)
        threads = ThreadPoolExecutor(len(workers))
        try:
            yield _LocalPool(workers, threads)
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            for worker in workers:
                worker.stop()
