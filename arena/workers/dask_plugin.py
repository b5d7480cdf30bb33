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
from arena.players import installed
from arena.players.player import Player
from arena.players.resolve import resolve
from arena.players.snapshot import contents, digest
from arena.plugins.games import find_game
from arena.sandbox.interpreter import ARENA
from arena.seats import isolation
from arena.storage.run_spec import RunSpec
from arena.workers.process import WorkerProcess
from arena.workers.tasks import Result, Task


def version_check() -> Callable[[], str]:
    """Return a check that Dask pickles by value, so that it runs where arena is missing too."""
    expected = arena.__version__

    def check() -> str:
        from importlib.util import find_spec

        found = __import__("arena").__version__ if find_spec("arena") else "no"
        return (
            "" if found == expected else f"it has {found} arena, and this machine has {expected}."
        )

    return check


def _fingerprint() -> dict[str, str]:
    """Describe what must be the same on every machine, whatever the version number says."""
    built_ins = map(Path, installed.built_ins().values())
    return {
        "arena's code": digest([ARENA])[:12],
        "the built-in strategies' code": digest(built_ins)[:12],
        "Python": f"{sys.version_info.major}.{sys.version_info.minor}",
    }


class RunPlugin(WorkerPlugin):
    """Owns the worker processes, which must outlast a task."""

    def __init__(self, spec: RunSpec) -> None:
        self._spec = spec
        self._fingerprint = _fingerprint()
        self._platform = sysconfig.get_platform()
        self._files = {
            str(file): file.read_bytes()
            for player in spec.players
            if player.source
            for path in _shipped(player)
            for file in contents(Path(path))
        }

    def setup(self, worker: Any) -> None:
        self.mismatch = ""
        self._closed = False
        self._workers: dict[int, WorkerProcess] = {}
        self._root = os.path.realpath(tempfile.mkdtemp(prefix="arena-", dir=worker.local_directory))
        try:
            self._check_machine()
            for path, content in self._files.items():
                Path(self._local_path(path)).parent.mkdir(parents=True, exist_ok=True)
                Path(self._local_path(path)).write_bytes(content)
            players = [replace(p, source=self._source(p)) for p in self._spec.players if p.source]
            self._spec = replace(self._spec, players=tuple(players))
        except (ArenaError, OSError) as error:
            self.mismatch = str(error)
        self._files = {}

    def _check_machine(self) -> None:
        for what, here in _fingerprint().items():
            if here != self._fingerprint[what]:
                raise ArenaError(f"{what} is {here} there, and {self._fingerprint[what]} here.")
        conditions = self._spec.conditions
        if why := isolation.why_unavailable(conditions.isolation):
            raise ArenaError(f'it cannot offer isolation "{conditions.isolation}": {why}.')
        compiled = any(path.endswith((".so", ".dylib", ".pyd")) for path in self._files)
        if compiled and sysconfig.get_platform() != self._platform:
            raise ArenaError(f"a submission has code compiled for {self._platform}.")
        find_game(conditions.game, conditions.rules)

    def _local_path(self, path: str) -> str:
        """Keep the organizer's layout, so that relative paths mean the same."""
        return str(Path(self._root, path.lstrip("/")))

    def _source(self, player: Player) -> Source:
        assert player.source
        moved = player.source.moved(self._local_path)
        for folder in [moved.home, *(path for path in moved.paths if not Path(path).exists())]:
            Path(folder).mkdir(parents=True, exist_ok=True)
        if not player.is_installed:
            return replace(moved, modules={**moved.modules, **installed.built_ins()})
        local = resolve(replace(player.spec, files=moved.files), Path(moved.home))
        if local.code_hash != player.code_hash or not local.source:
            raise ArenaError(
                f'its code of "{player.name}" ({local.package} {local.version}) differs.'
            )
        return local.source

    def run(self, task: Task[Result]) -> Result:
        thread = threading.get_ident()
        try:
            if self.mismatch:
                raise ArenaError(
                    f"The worker {get_worker().address} does not match: {self.mismatch}"
                )
            if thread in self._workers and not self._workers[thread].is_alive:
                self._workers.pop(thread).close()
            if thread not in self._workers and not self._closed:
                self._workers[thread] = WorkerProcess(self._spec)
            return self._workers[thread].run(task)
        except Exception:
            if self._closed:  # This worker is shutting down, and another will do it.
                raise Reschedule from None
            raise

    def teardown(self, worker: Any) -> None:
        self._closed = True
        for process in list(self._workers.values()):
            process.close()
        shutil.rmtree(self._root, ignore_errors=True)


def _shipped(player: Player) -> list[str]:
    """Return the paths to send. An installed strategy must be installed on the workers too."""
    assert player.source
    if player.is_installed:
        return list(player.source.files)
    built_ins = player.source.modules.get("arena_strategies")
    return [path for path in player.source.paths if path != built_ins]


class CleanupPlugin(SchedulerPlugin):
    """Removes `RunPlugin` when the organizer's process disconnects, even by `kill -9`."""

    def __init__(self, client: str, plugin: str) -> None:
        self._client = client
        self._plugin = plugin

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self._client:
            scheduler.remove_plugin(self._plugin)
            if self._plugin in scheduler.worker_plugins:
                scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self._plugin)


def run_task(plugin: str, task: Task[Any]) -> Any:
    """The function that Dask calls on a worker."""
    worker: Any = get_worker()
    if plugin not in worker.plugins:
        raise ArenaError(
            f"The worker {worker.address} does not match: it could not load the tournament."
        )
    return worker.plugins[plugin].run(task)


def mismatch(plugin: str, dask_worker: Any) -> str:
    """Say how a worker differs from the organizer's machine, if it does."""
    found = dask_worker.plugins.get(plugin)  # A joining worker is checked at its first task.
    return str(found.mismatch) if found else ""
