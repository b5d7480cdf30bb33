"""A Dask worker's end of a run: the players' code, and the process that plays their games."""

import asyncio
import sysconfig
import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from distributed import Reschedule, SchedulerPlugin, WorkerPlugin, get_worker

from arena.errors import ArenaError, Outage
from arena.players import installed
from arena.players.files.snapshot import Snapshot, contents, count_files, digest
from arena.players.game_code import game_hash
from arena.players.player import Program, Runnable, runnable
from arena.players.resolve import resolve
from arena.players.secrets import access_of
from arena.referee.plugins.games import game_of
from arena.results.storage.run_spec import RunSpec
from arena.runner import isolation
from arena.runner.workers.cluster.received_files import ReceivedFiles
from arena.runner.workers.cluster.shipment import Batch, Piece, shipped_paths
from arena.runner.workers.process import WorkerProcess
from arena.runner.workers.tasks import Result, Task
from arena.sandbox import runtimes
from arena.sandbox.interpreter import ARENA


def _fingerprint() -> dict[str, str]:
    """Describe what must be the same on every machine, whatever the version number says."""
    built_ins = map(Path, installed.built_ins().values())
    return {
        "arena's code": digest([ARENA])[:12],
        "the built-in strategies' code": digest(built_ins)[:12],
    }


class RunPlugin(WorkerPlugin):
    """Owns the files and the worker processes, which must outlast a task.

    The organizer calls `check_machine`, then `place_files` and `add_pieces` until all files are
    there, and then `locate_players`. They raise `ArenaError` if this machine does not match.
    """

    def __init__(self, name: str, spec: RunSpec) -> None:
        self.name = name
        self._spec = spec
        self._fingerprint = _fingerprint()
        self._platform = sysconfig.get_platform()

    def setup(self, worker: Any) -> None:
        self.lock = threading.Lock()
        self._closed = False
        self._workers: dict[int, WorkerProcess] = {}
        self._files = ReceivedFiles(Path(worker.local_directory), self.name)

    def check_machine(self) -> None:
        for what, here in _fingerprint().items():
            if here != self._fingerprint[what]:
                raise ArenaError(f"{what} is {here} there, and {self._fingerprint[what]} here.")
        conditions = self._spec.conditions
        if why := isolation.why_unavailable(conditions.isolation):
            raise ArenaError(f'it cannot offer isolation "{conditions.isolation}": {why}.')
        if code := conditions.game_code:  # It came with the spec, and needs a place for its data.
            code = replace(code, folder=str(self._files.game_folder))
            code.write_to(Path(code.folder))
            self._spec = replace(self._spec, conditions=replace(conditions, game_code=code))
        game = game_of(self._spec.conditions)
        if not code and game_hash(conditions.game, game) != conditions.game_hash:
            raise ArenaError(f"its code of the game {conditions.game} differs.")
        for player in runnable(self._spec.players):
            self._local_program(player)
            access_of(player)

    def _local_program(self, player: Runnable) -> Program | None:
        if not (program := player.program):
            return None
        if program.runtime:
            return program._replace(runtime=runtimes.find(program.runtime.name))
        if sysconfig.get_platform() != self._platform:
            raise ArenaError(f'"{player.name}" is compiled for {self._platform}.')
        return program

    def place_files(self, batch: Batch) -> list[str]:
        names = [batch.root, *(entry.name for entry in batch.entries)]
        is_compiled = any(name.endswith((".so", ".dylib", ".pyd")) for name in names)
        if is_compiled and sysconfig.get_platform() != self._platform:
            raise ArenaError(f"a submission has code compiled for {self._platform}.")
        return self._files.place(batch)

    def add_pieces(self, pieces: list[Piece]) -> None:
        self._files.add(pieces)

    def locate_players(self) -> None:
        players = tuple(map(self._local, runnable(self._spec.players)))
        self._local_spec = replace(self._spec, players=players)

    def _local(self, player: Runnable) -> Runnable:
        moved = player.source.moved(self._files.local_path)
        paths = [Path(self._files.local_path(path)) for path in shipped_paths(player)]
        for folder in [Path(moved.home), *map(Path, moved.namespaces.values()), *paths]:
            if not folder.exists():  # An empty folder has no file to send.
                folder.mkdir(parents=True)
        if not player.is_installed:
            snapshot = Snapshot(file_counts={str(p): count_files(p) for p in paths if p.is_dir()})
            snapshot.watch(path for path in paths if path.is_file())
            built_ins = {} if player.program else installed.built_ins()
            source = replace(moved, modules={**moved.modules, **built_ins})
            if program := self._local_program(player):  # Files arrive without their modes.
                for file in (file for path in paths for file in contents(path)):
                    file.chmod(0o755)
            return replace(player, source=source, snapshot=snapshot, program=program)
        local = resolve(replace(player.spec, files=moved.files), Path(moved.home))
        if local.code_hash != player.code_hash or not isinstance(local, Runnable):
            raise ArenaError(
                f'its code of "{player.name}" ({local.package} {local.version}) differs.'
            )
        return replace(player, source=local.source, snapshot=local.snapshot)

    def run(self, task: Task[Result], sharing: int) -> Result:
        """`sharing` is the number of worker threads on this machine, which share its memory."""
        thread = threading.get_ident()
        try:
            if thread in self._workers and not self._workers[thread].is_alive:
                self._workers.pop(thread).close()
            if thread not in self._workers and not self._closed:
                self._workers[thread] = WorkerProcess(self._local_spec)
            return self._workers[thread].run(task, sharing, {})
        except Exception:
            if self._closed:  # This worker is shutting down, and another will do it.
                raise Reschedule from None
            raise

    async def teardown(self, worker: Any) -> None:
        self._closed = True
        for process in list(self._workers.values()):
            process.close()
        await asyncio.to_thread(self._remove_files)

    def _remove_files(self) -> None:
        with self.lock:
            self._files.remove()


class CleanupPlugin(SchedulerPlugin):
    """Removes `RunPlugin` when the organizer's process disconnects, even by `kill -9`."""

    def __init__(self, client: str, plugin: str) -> None:
        self._client = client
        self._plugin = plugin

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self._client:
            scheduler.remove_plugin(self._plugin)
            message = {"op": "plugin-remove", "name": self._plugin}
            scheduler.loop.add_callback(scheduler.broadcast, msg=message, on_error="ignore")


# Dask calls the functions below on a worker.


async def add_plugin(plugin: RunPlugin, dask_worker: Any) -> None:
    if plugin.name not in dask_worker.plugins:  # A worker that fell silent may be set up again.
        await dask_worker.plugin_add(plugin, plugin.name, catch_errors=False)


async def call(plugin: str, method: Callable[..., Any], arguments: Any, dask_worker: Any) -> Any:
    """Call a method of `RunPlugin` in a thread, so that the worker keeps answering."""
    found = dask_worker.plugins[plugin]

    def locked() -> Any:
        with found.lock:
            return method(found, *arguments)

    return await asyncio.to_thread(locked)


def run_task(plugin: str, task: Task[Any], sharing: int) -> Any:
    worker: Any = get_worker()
    if plugin not in worker.plugins:  # It is shutting down.
        raise Reschedule
    try:
        return worker.plugins[plugin].run(task, sharing)
    except Outage as outage:  # If it were raised, Dask would play the paid game again.
        return outage
