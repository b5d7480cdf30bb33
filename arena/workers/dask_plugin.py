"""A Dask worker's end of a run: the players' code, and the process that plays their games."""

import os
import shutil
import sys
import sysconfig
import tempfile
import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from distributed import Reschedule, SchedulerPlugin, WorkerPlugin, get_worker

import arena
from arena.errors import ArenaError
from arena.host.source import Source
from arena.players import files, installed
from arena.players.player import Entrant
from arena.players.resolve import resolve
from arena.plugins.games import find_game
from arena.runner import isolation
from arena.runner.prepare import Plan
from arena.sandbox.interpreter import ARENA
from arena.workers.process import WorkerProcess


def version_check() -> Callable[[], str]:
    """Return a check that travels by value, so that it runs where arena is missing too."""
    expected = arena.__version__

    def check() -> str:
        from importlib.util import find_spec

        found = __import__("arena").__version__ if find_spec("arena") else "no"
        return (
            "" if found == expected else f"it has {found} arena, and this machine has {expected}."
        )

    return check


def _build() -> dict[str, str]:
    """Describe what must be the same on every machine, whatever the version number says."""
    built_ins = map(Path, installed.locate(["arena_strategies"]).values())
    return {
        "arena's code": files.digest([ARENA])[:12],
        "the built-in strategies' code": files.digest(built_ins)[:12],
        "Python": f"{sys.version_info.major}.{sys.version_info.minor}",
    }


class RunPlugin(WorkerPlugin):
    """Owns the children, because a task ends and Dask's workers may not use multiprocessing."""

    def __init__(self, plan: Plan) -> None:
        self._job = plan.job
        self._entrants = [entrant for entrant in plan.entrants if entrant.source]
        self._build = _build()
        self._platform = sysconfig.get_platform()
        self._files = {
            str(file): file.read_bytes()
            for entrant in self._entrants
            for path in _shipped(entrant)
            for file in files.contents(Path(path))
        }

    def setup(self, worker: Any) -> None:
        self.mismatch = ""
        self._closed = False
        self._workers: dict[int, WorkerProcess] = {}
        self._root = os.path.realpath(tempfile.mkdtemp(prefix="arena-", dir=worker.local_directory))
        try:
            self._check_machine()
            for path, content in self._files.items():
                Path(self._place(path)).parent.mkdir(parents=True, exist_ok=True)
                Path(self._place(path)).write_bytes(content)
            sources = {entrant.name: self._source(entrant) for entrant in self._entrants}
            self._job = replace(self._job, sources=sources)
        except (ArenaError, OSError) as error:
            self.mismatch = str(error)
        self._files = {}

    def _check_machine(self) -> None:
        for what, here in _build().items():
            if here != self._build[what]:
                raise ArenaError(f"{what} is {here} there, and {self._build[what]} here.")
        if why := isolation.why_unavailable(self._job.isolation):
            raise ArenaError(f'it cannot offer isolation "{self._job.isolation}": {why}.')
        compiled = any(path.endswith((".so", ".dylib", ".pyd")) for path in self._files)
        if compiled and sysconfig.get_platform() != self._platform:
            raise ArenaError(f"a submission has code compiled for {self._platform}.")
        find_game(self._job.game, self._job.rules)

    def _place(self, path: str) -> str:
        """Keep the organizer's layout, so that relative paths mean the same."""
        return str(Path(self._root, path.lstrip("/")))

    def _source(self, entrant: Entrant) -> Source:
        assert entrant.source
        moved = entrant.source.moved(self._place)
        for folder in [moved.home, *(path for path in moved.paths if not Path(path).exists())]:
            Path(folder).mkdir(parents=True, exist_ok=True)
        if not entrant.is_installed:
            return replace(
                moved, modules={**moved.modules, **installed.locate(["arena_strategies"])}
            )
        local = resolve(replace(entrant.entry, files=moved.files), Path(moved.home))
        if local.code_hash != entrant.code_hash or not local.source:
            raise ArenaError(
                f'its code of "{entrant.name}" ({local.package} {local.version}) differs.'
            )
        return local.source

    def call(self, method: str, argument: object) -> Any:
        thread = threading.get_ident()
        try:
            if self.mismatch:
                raise ArenaError(
                    f"The worker {get_worker().address} does not match: {self.mismatch}"
                )
            if thread in self._workers and not self._workers[thread].is_alive:
                self._workers.pop(thread).close()
            if thread not in self._workers and not self._closed:
                self._workers[thread] = WorkerProcess(self._job)
            return self._workers[thread].call(method, argument)
        except Exception:
            if self._closed:  # This worker is shutting down, and another will do it.
                raise Reschedule from None
            raise

    def teardown(self, worker: Any) -> None:
        self._closed = True
        for process in list(self._workers.values()):
            process.close()
        shutil.rmtree(self._root, ignore_errors=True)


def _shipped(entrant: Entrant) -> list[str]:
    """Return what is sent of a player. What the organizer has installed, a worker must have too."""
    assert entrant.source
    if entrant.is_installed:
        return list(entrant.source.files)
    built_ins = entrant.source.modules.get("arena_strategies")
    return [path for path in entrant.source.paths if path != built_ins]


class CleanupPlugin(SchedulerPlugin):
    """Clears the workers when the organizer's process leaves, even by `kill -9`."""

    def __init__(self, client: str, plugin: str) -> None:
        self._client = client
        self._plugin = plugin

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self._client:
            scheduler.remove_plugin(self._plugin)
            if self._plugin in scheduler.worker_plugins:
                scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self._plugin)


def call(plugin: str, method: str, argument: object) -> Any:
    """The task that Dask runs."""
    worker: Any = get_worker()
    if plugin not in worker.plugins:
        raise ArenaError(
            f"The worker {worker.address} does not match: it could not load the tournament."
        )
    return worker.plugins[plugin].call(method, argument)


def mismatch(plugin: str, dask_worker: Any) -> str:
    run_plugin = dask_worker.plugins.get(
        plugin
    )  # One that is just joining is checked at its first task.
    return str(run_plugin.mismatch) if run_plugin else ""
