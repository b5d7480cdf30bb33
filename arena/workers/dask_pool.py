"""The organizer's end of a Dask cluster."""

import logging
import time
import uuid
import warnings
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import distributed
from distributed.comm.addressing import parse_address, parse_host_port

from arena.errors import ArenaError, InputError
from arena.storage.run_spec import RunSpec
from arena.text import describe_error
from arena.workers import dask_plugin
from arena.workers.pool import WorkerPool
from arena.workers.tasks import Result, Task

CONNECT_SECONDS = 10
NO_WORKERS_SECONDS = 20


class _DaskPool:
    def __init__(self, client: Any, address: str, plugin: str) -> None:
        self._client = client
        self._address = address
        self._plugin = plugin
        self._threads = 0
        self._asked = 0.0
        self._last_had_workers = time.monotonic()

    def size(self) -> int:
        if time.monotonic() - self._asked > 1:
            with _as_arena_error(f"The scheduler at {self._address} no longer answers"):
                threads = self._client.sync(
                    self._client.scheduler.ncores, callback_timeout=CONNECT_SECONDS
                )
            self._threads, self._asked = sum(threads.values()), time.monotonic()
        if self._threads:
            self._last_had_workers = time.monotonic()
        elif time.monotonic() - self._last_had_workers > NO_WORKERS_SECONDS:
            raise ArenaError(
                f"The scheduler at {self._address} has had no workers for {NO_WORKERS_SECONDS} "
                f"seconds. Start some with: dask worker {self._address} --nthreads 1"
            )
        return self._threads

    def submit(self, task: Task[Result]) -> Future[Result]:
        answer: Future[Result] = Future()

        # On the client's own loop, which ends with it. Dask's callbacks all share one thread,
        # and a wait there for a lost scheduler would block every later run in this process.
        async def deliver(remote: Any) -> None:
            try:
                with _as_arena_error(f"The cluster at {self._address} could not finish a task"):
                    answer.set_result(await self._client.gather(remote, asynchronous=True))
            except ArenaError as error:
                answer.set_exception(error)

        with _as_arena_error(f"The scheduler at {self._address} takes no work"):
            remote = self._client.submit(
                dask_plugin.run_task, self._plugin, task, pure=False, retries=2
            )
            self._client.loop.add_callback(deliver, remote)
        return answer


@contextmanager
def dask_pool(spec: RunSpec, address: str) -> Iterator[WorkerPool]:
    """Connect, send the players' code, and make sure that every worker matches."""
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
            f"No scheduler answered at {address} within {CONNECT_SECONDS} seconds"
        ):
            client: Any = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        stack.callback(_disconnect, client)
        workers = _DaskPool(client, address, name)
        while not workers.size():
            time.sleep(0.2)

        _refuse(client.run(dask_plugin.version_check(), on_error="return"))
        with _as_arena_error(
            f"The cluster at {address} cannot take the tournament; it needs frog-arena throughout"
        ):
            client.register_plugin(dask_plugin.CleanupPlugin(client.id, name), name=name)
            client.register_plugin(dask_plugin.RunPlugin(spec), name=name)
        _refuse(client.run(dask_plugin.mismatch, name, on_error="return"))
        yield workers


def _refuse(reasons: dict[str, object]) -> None:
    if lines := [
        f"The worker {worker} does not match: {why}" for worker, why in reasons.items() if why
    ]:
        raise ArenaError("\n".join(lines))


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
