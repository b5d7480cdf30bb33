"""Making one Dask worker ready to play: checking that it matches, and sending it the files."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

from distributed.comm.addressing import get_address_host
from distributed.versions import get_versions

import arena
from arena.errors import ArenaError
from arena.players.player import Runnable
from arena.results.storage.run_spec import RunSpec
from arena.runner.workers.cluster import plugin
from arena.runner.workers.cluster.plugin import RunPlugin
from arena.runner.workers.cluster.shipment import Shipment, messages

_MACHINES_AT_A_TIME = 8  # Every piece passes through the scheduler.


class WorkerSetUp:
    """Its coroutines run on the client's event loop."""

    def __init__(self, client: Any, name: str, spec: RunSpec) -> None:
        self._client = client
        self._shipment = Shipment(spec)
        self._plugin = RunPlugin(name, self._shipment.spec)
        self._transfers = asyncio.Semaphore(_MACHINES_AT_A_TIME)
        # A machine's workers take turns, so that the later ones find the files there.
        self._machines: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def run(self, worker: str) -> None:
        theirs = await self._client.scheduler.proxy(msg={"op": "versions"}, worker=worker)
        why = dask_mismatch(theirs) or await self._run(worker, _arena_check())
        if why:
            raise ArenaError(f"The worker {worker} does not match: {why}.")
        await self._run(worker, plugin.add_plugin, self._plugin)
        await self._call(worker, RunPlugin.check_machine)
        async with self._machines[get_address_host(worker)], self._transfers:
            for player in self._shipment.players:
                await self._send_files(worker, player)
        await self._call(worker, RunPlugin.locate_players)

    async def _send_files(self, worker: str, player: Runnable) -> None:
        for batch in await asyncio.to_thread(self._shipment.batches, player):
            while missing := await self._call(worker, RunPlugin.place_files, batch):
                pending = messages(player, batch, missing)
                while pieces := await asyncio.to_thread(next, pending, None):
                    await self._call(worker, RunPlugin.add_pieces, pieces)

    async def _call(self, worker: str, method: Callable[..., Any], *arguments: object) -> Any:
        try:
            return await self._run(worker, plugin.call, self._plugin.name, method, arguments)
        except ArenaError as error:
            raise ArenaError(f"The worker {worker} does not match: {error}") from None

    async def _run(self, worker: str, function: Callable[..., Any], *arguments: object) -> Any:
        answers = await self._client.run(function, *arguments, workers=[worker], asynchronous=True)
        return answers[worker]


def dask_mismatch(theirs: Mapping[str, Any]) -> str:
    """Compare the answer to Dask's own `versions` request, which takes no code, with ours."""
    here, there = _summary(get_versions()), _summary(theirs)
    differing = [name for name in here if here[name] != there[name]]
    return "; ".join(f"{name} is {there[name]} there, and {here[name]} here" for name in differing)


def _summary(versions: Mapping[str, Any]) -> dict[str, str]:
    packages = versions["packages"]
    return {
        "Python": ".".join(str(versions["host"]["python"]).split(".")[:2]),
        **{name: str(packages.get(name)) for name in ("dask", "distributed")},
    }


def _arena_check() -> Callable[[], str]:
    """Return a check that runs where Arena is missing too. It is bytecode for this Python only."""
    expected = arena.__version__

    def check() -> str:
        from importlib.util import find_spec

        found = __import__("arena").__version__ if find_spec("arena") else "no"
        return "" if found == expected else f"it has {found} arena, and this machine has {expected}"

    return check
