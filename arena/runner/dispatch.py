"""Handing tasks to the workers, a bounded number at a time.

A worker plays a block for a second and hands back the rest, which is split into blocks of as many
games as it played. So no block needs a time estimate, and a slow pair keeps all cores busy.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from itertools import islice
from math import ceil
from random import SystemRandom

from arena.errors import Outage
from arena.players.player import Player
from arena.runner import interrupts
from arena.runner.workers.pool import WorkerPool
from arena.runner.workers.tasks import BlockResult, LoadCheck, LoadResult, PlayBlock, Result, Task
from arena.tournament.formats.blocks import Block

OnWait = Callable[[], None]
"""Called each time that the workers have their tasks, before waiting for results."""


def load_check(workers: WorkerPool, names: Iterable[str]) -> dict[str, LoadResult]:
    """Find out which of these players can start.

    They go in a random order, since those that stay loaded may be the first to play.
    """
    in_order = list(names)
    checks = map(LoadCheck, SystemRandom().sample(in_order, len(in_order)))
    results = {result.name: result for result in _results(workers, checks, deque())}
    return {name: results[name] for name in in_order}


def run_task(workers: WorkerPool, task: Task[Result]) -> Result:
    [result] = _results(workers, iter([task]), deque())
    return result


def with_exclusion(player: Player, loads: Mapping[str, LoadResult]) -> Player:
    """Return the player, excluded if it failed its load check."""
    load = loads.get(player.name)
    return replace(player, exclusion=load.exclusion) if load else player


def spread(workers: WorkerPool, blocks: Iterator[Block]) -> Iterator[Block]:
    """Split the blocks if they are fewer than the workers, as those of a knockout's final are."""
    size = max(workers.size(), 1)
    first = list(islice(blocks, size))
    for block in first:
        length = ceil(len(block) / ceil(size / len(first)))
        yield from (block[start : start + length] for start in range(0, len(block), length))
    yield from blocks


def play_blocks(
    workers: WorkerPool,
    blocks: Iterable[Block],
    on_wait: OnWait | None = None,
    task: Callable[[Block], PlayBlock] = PlayBlock,
) -> Iterator[BlockResult]:
    """Play every block, and yield the games as they come in."""
    urgent: deque[Task[BlockResult]] = deque()
    for result in _results(workers, map(task, blocks), urgent, on_wait):
        rest, size = result.unplayed, len(result.records)
        urgent.extend(task(rest[start : start + size]) for start in range(0, len(rest), size))
        yield result


def _results(
    workers: WorkerPool,
    tasks: Iterator[Task[Result]],
    urgent: deque[Task[Result]],
    on_wait: OnWait | None = None,
) -> Iterator[Result]:
    """Keep two tasks a worker in flight. Those that the caller adds to `urgent` go first."""
    pending: set[Future[Result]] = set()
    outage: Outage | None = None
    while True:
        max_pending = 2 * max(workers.size(), 1) + workers.choices()
        while len(pending) < max_pending and not outage:
            task = urgent.popleft() if urgent else next(tasks, None)
            if not task:
                break
            pending.add(workers.submit(task))
        if not pending:
            break
        if on_wait:
            on_wait()
        done, pending = wait(pending, timeout=0.1, return_when=FIRST_COMPLETED)
        interrupts.check()
        # Finished games are kept, even if another worker has failed.
        for future in sorted(done, key=lambda future: future.exception() is not None):
            if isinstance(error := future.exception(), Outage):
                outage = outage or error  # The games under way are paid for, so they are finished.
            else:
                yield future.result()
    if outage:
        raise outage
