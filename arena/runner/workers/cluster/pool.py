"""The organizer's end of a Dask cluster: watching the workers, and giving each its tasks."""

import asyncio
import logging
import time
import uuid
import warnings
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from importlib import metadata
from typing import Any

import distributed
from distributed.comm.addressing import get_address_host, parse_address, parse_host_port

from arena.errors import ArenaError, InputError, Outage
from arena.results.storage.run_spec import RunSpec
from arena.runner.workers.cluster import plugin, set_up
from arena.runner.workers.cluster.set_up import WorkerSetUp
from arena.runner.workers.pool import WorkerPool
from arena.runner.workers.tasks import Result, Task
from arena.text import describe_error

CONNECT_SECONDS = 10
NO_WORKERS_SECONDS = 20
SILENT_SECONDS = 20
_POLL_SECONDS, _PING_SECONDS = 0.5, 2
_MAX_ATTEMPTS = 5


@dataclass
class _Worker:
    address: str
    threads: int
    is_ready: bool = False
    is_silent: bool = False
    attempts: set[asyncio.Task[Any]] = field(default_factory=set)
    """A waiting coroutine for each task that the worker has."""

    @cached_property
    def host(self) -> str:
        return get_address_host(self.address)

    def take_tasks_away(self) -> None:
        self.is_ready = False
        for attempt in self.attempts:
            attempt.cancel()


class _DaskPool:
    """Dask would give tasks to a worker that has no files yet, and leave them on a frozen one.

    So each task is bound to one worker here. The coroutines run on the client's event loop.
    """

    def __init__(
        self, client: Any, address: str, name: str, spec: RunSpec, warn: Callable[[str], None]
    ) -> None:
        self._client = client
        self._address = address
        self._name = name
        self._warn = warn
        self._set_up = WorkerSetUp(client, name, spec)
        self._workers: list[_Worker] = []
        self._failures: list[ArenaError] = []
        self._running: set[Future[Any]] = set()
        self._last_had_workers = time.monotonic()

    def start(self) -> None:
        """Return when every worker that is there and answers is ready."""
        self._in_background(self._recording_failure(self._watch_cluster()))
        while not self.size() or not all(w.is_ready or w.is_silent for w in self._workers):
            time.sleep(0.05)

    def close(self) -> None:
        for future in list(self._running):
            future.cancel()

    def size(self) -> int:
        if self._failures:
            time.sleep(_POLL_SECONDS)  # Other workers are likely to have the same mismatch.
            raise ArenaError("\n".join(dict.fromkeys(map(str, self._failures))))
        if not all(worker.is_silent for worker in self._workers):
            self._last_had_workers = time.monotonic()
        elif time.monotonic() - self._last_had_workers > NO_WORKERS_SECONDS:
            raise ArenaError(
                f"The scheduler at {self._address} has had no workers for {NO_WORKERS_SECONDS} "
                f"seconds. Start some with: dask worker {self._address} --nthreads 1"
            )
        return sum(worker.threads for worker in self._workers if worker.is_ready)

    def choices(self) -> int:
        return 0  # A task is bound to a worker at once.

    def submit(self, task: Task[Result]) -> Future[Result]:
        return self._in_background(self._run(task))

    def _in_background(self, work: Coroutine[Any, Any, Result]) -> Future[Result]:
        future = asyncio.run_coroutine_threadsafe(work, self._client.loop.asyncio_loop)
        self._running.add(future)
        future.add_done_callback(self._running.discard)
        return future

    async def _run(self, task: Task[Result]) -> Result:
        for _ in range(_MAX_ATTEMPTS):
            while not (ready := [worker for worker in self._workers if worker.is_ready]):
                await asyncio.sleep(_POLL_SECONDS)
            worker = min(ready, key=lambda worker: len(worker.attempts) / worker.threads)
            attempt = asyncio.create_task(self._run_on(worker, task))
            worker.attempts.add(attempt)
            try:
                await asyncio.wait([attempt])
            finally:
                attempt.cancel()
                worker.attempts.remove(attempt)
            if not attempt.cancelled():
                if isinstance(result := attempt.result(), Outage):
                    raise result
                return result
        raise ArenaError(f"The cluster at {self._address} lost one task {_MAX_ATTEMPTS} times.")

    async def _run_on(self, worker: _Worker, task: Task[Result]) -> Result:
        sharing = sum(w.threads for w in self._workers if w.host == worker.host) or worker.threads
        with _as_arena_error(f"The cluster at {self._address} could not finish a task"):
            remote = self._client.submit(
                plugin.run_task,
                self._name,
                task,
                sharing,
                pure=False,
                retries=2,
                workers=[worker.address],
            )
            # Dask's own coroutine must not be canceled, or it leaves tracebacks in the log.
            gathering = asyncio.ensure_future(self._client.gather(remote, asynchronous=True))
            gathering.add_done_callback(lambda done: done.cancelled() or done.exception())
            try:
                return await asyncio.shield(gathering)  # type: ignore[no-any-return]
            finally:
                remote.release()

    async def _watch_cluster(self) -> None:
        """Follow the workers as they come and go."""
        scheduler = self._client.scheduler
        watchers: dict[str, asyncio.Task[None]] = {}
        try:
            while True:
                with _as_arena_error(f"The scheduler at {self._address} no longer answers"):
                    threads = await _within(CONNECT_SECONDS, scheduler.ncores_running())
                new = [_Worker(address, threads[address]) for address in threads.keys() - watchers]
                for address in watchers.keys() - threads:
                    watchers.pop(address).cancel()
                for worker in new:
                    watchers[worker.address] = asyncio.create_task(self._watch_worker(worker))
                self._workers = [w for w in self._workers if w.address in threads] + new
                await asyncio.sleep(_POLL_SECONDS)
        finally:
            for watcher in watchers.values():
                watcher.cancel()

    async def _watch_worker(self, worker: _Worker) -> None:
        while True:
            setting_up = asyncio.create_task(self._recording_failure(self._make_ready(worker)))
            try:
                with suppress(TimeoutError):
                    while True:
                        await _within(SILENT_SECONDS, self._ping(worker))
                        await asyncio.sleep(_PING_SECONDS)
            finally:
                setting_up.cancel()
                worker.take_tasks_away()
            self._warn(
                f"The worker {worker.address} has not answered for {SILENT_SECONDS} seconds, so "
                "its games go to the others."
            )
            worker.is_silent = True
            await self._ping(worker)
            worker.is_silent = False

    async def _ping(self, worker: _Worker) -> None:
        """Return when the worker answers."""
        while True:
            with suppress(Exception):
                await self._client.scheduler.proxy(msg={"op": "ping"}, worker=worker.address)
                return
            await asyncio.sleep(_POLL_SECONDS)

    async def _make_ready(self, worker: _Worker) -> None:
        with _as_arena_error(f"The worker {worker.address} cannot take the tournament"):
            try:
                await self._set_up.run(worker.address)
            except (OSError, KeyError):  # If the worker has just left, this is canceled by then.
                await asyncio.sleep(6 * _POLL_SECONDS)
                raise
        worker.is_ready = True

    async def _recording_failure(self, work: Awaitable[None]) -> None:
        try:
            await work
        except ArenaError as error:
            self._failures.append(error)


async def _within(seconds: int, work: Awaitable[Result]) -> Result:
    """Wait a second at a time, so that time in which this process is suspended does not count."""
    waiting = asyncio.ensure_future(work)
    try:
        for _ in range(seconds):
            if (await asyncio.wait([waiting], timeout=1))[0]:
                return waiting.result()
        raise TimeoutError
    finally:
        waiting.cancel()


@contextmanager
def dask_pool(spec: RunSpec, address: str, warn: Callable[[str], None]) -> Iterator[WorkerPool]:
    """Connect, make sure that every worker matches, and send the players' code."""
    try:
        parse_host_port(parse_address(address)[1])
    except ValueError:
        raise InputError(
            f'"{address}" is not a scheduler\'s address; write tcp://HOST:8786.'
        ) from None
    name = f"arena-{uuid.uuid4().hex}"
    with ExitStack() as stack:
        stack.enter_context(_dask_silenced())
        with _as_arena_error(
            f"No scheduler answered at {address} within {CONNECT_SECONDS} seconds, or it has "
            f"another version of Dask than {metadata.version('distributed')}"
        ):
            client: Any = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        stack.callback(_disconnect, client)
        with _as_arena_error(
            f"The cluster at {address} cannot take the tournament; it needs frog-arena throughout"
        ):
            theirs = client.sync(client.scheduler.versions, callback_timeout=CONNECT_SECONDS)
            if why := set_up.dask_mismatch(theirs):
                raise ArenaError(f"The scheduler at {address} does not match: {why}.")
            client.register_plugin(plugin.CleanupPlugin(client.id, name), name=name)
        workers = _DaskPool(client, address, name, spec, warn)
        stack.callback(workers.close)
        workers.start()
        yield workers


def _disconnect(client: Any) -> None:
    with suppress(Exception):  # The scheduler may be gone. If not, `CleanupPlugin` cleans up.
        client.close(timeout=1)


@contextmanager
def _as_arena_error(what: str) -> Iterator[None]:
    try:
        yield
    except ArenaError:
        raise
    except Exception as error:
        raise ArenaError(f"{what} ({describe_error(error)}).") from error


@contextmanager
def _dask_silenced() -> Iterator[None]:
    """Dask logs tracebacks for errors that we explain in a line."""
    logger = logging.getLogger("distributed")
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="distributed")
            yield
    finally:
        logger.setLevel(level)
