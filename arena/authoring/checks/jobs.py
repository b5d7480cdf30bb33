"""How long a check may take, and running its jobs side by side within that time."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple, TypeVar

from arena.players.seats.pool import memory_budget
from arena.results.storage.run_spec import RunSpec
from arena.runner import interrupts
from arena.runner.listener import Listener
from arena.runner.workers.pool import WorkerPool, local_pool
from arena.runner.workers.tasks import Result, Task
from arena.sandbox.cgroup import usable_cores
from arena.sandbox.limits import MB

_SHARE_OF_THE_RUN = 0.16  # Less than 20%, since starting and ending take time too.
_SECONDS_A_PLAYER = 2.5
_SECONDS_FOR_THE_SEATS = 12.0  # Many faults show in only one seat.
# Further games get only these shares. The rest is for the steps after the tryouts.
_SHARE_OF_THE_SECONDS, _SHARE_OF_THE_GAMES = 0.5, 0.35
_SECONDS_A_STEP = 3.0  # Enough for quick players, also on a busy machine.
T = TypeVar("T")


class Allowance(NamedTuple):
    """What one player's tryout may take: these seconds, or the time of this many of its games.

    A run's time is the sum of its players' thinking, so a tryout needs only its own player's speed.
    """

    seconds: float = inf
    games: float = 0.0

    @classmethod
    def of(cls, games_in_the_run: float, at_once: int) -> "Allowance":
        return cls(_SECONDS_A_PLAYER * at_once, _SHARE_OF_THE_RUN * games_in_the_run)

    def has_room_for_a_seat(self, spent_seconds: float, seconds_a_game: float) -> bool:
        """Say whether the tryout may play a game in a seat that the player has not had."""
        allowed = max(self.seconds, self.games * seconds_a_game, _SECONDS_FOR_THE_SEATS)
        return spent_seconds + seconds_a_game <= allowed

    def has_room_for(self, games: int, spent_seconds: float, seconds_a_game: float) -> bool:
        by_games = _SHARE_OF_THE_GAMES * self.games * seconds_a_game
        allowed = max(_SHARE_OF_THE_SECONDS * self.seconds, by_games)
        return spent_seconds + games * seconds_a_game <= allowed


@dataclass(frozen=True)
class Budget:
    """The time of the whole check. The steps after the tryouts share what those have left."""

    players: int
    started: float = field(default_factory=time.monotonic)

    def for_step(self, run_seconds: float, share: float) -> float:
        """Return the seconds for a step that may take this share of the time that is left."""
        whole = max(_SHARE_OF_THE_RUN * run_seconds, _SECONDS_A_PLAYER * self.players)
        return max(share * (self.started + whole - time.monotonic()), _SECONDS_A_STEP)


class OutOfTime(Exception):
    """A deadline has passed while games were being played."""


class Deadline:
    def __init__(self, seconds: float = inf) -> None:
        self._end = time.monotonic() + seconds

    @property
    def seconds_left(self) -> float:
        return self._end - time.monotonic()

    def cancel(self) -> None:
        self._end = -inf

    @contextmanager
    def pool(self, spec: RunSpec) -> Iterator[WorkerPool]:
        """Yield workers. Waiting for them after the deadline raises `OutOfTime`."""
        with local_pool(spec) as workers:
            yield _PoolWithDeadline(workers, self)


@dataclass(frozen=True)
class _PoolWithDeadline:
    workers: WorkerPool
    deadline: Deadline

    def size(self) -> int:
        """Whoever waits for a task asks this ten times a second."""
        if self.deadline.seconds_left < 0:
            raise OutOfTime
        return self.workers.size()

    def choices(self) -> int:
        return self.workers.choices()

    def submit(self, task: Task[Result]) -> Future[Result]:
        return self.workers.submit(task)


def jobs_at_once(spec: RunSpec) -> int:
    """Each job needs a core, and room for a player of any size."""
    most = min(spec.workers, usable_cores(), len(spec.players))
    if spec.conditions.isolation != "none":
        most = min(most, int(memory_budget() // (spec.conditions.limits.memory_mb * MB)))
    return max(most, 1)


def side_by_side(
    jobs: Sequence[tuple[str, Callable[[], T]]],
    at_once: int,
    deadline: Deadline,
    listener: Listener,
) -> list[T]:
    """Return the jobs' results in order. Each comes with the status to show while waiting for it.

    Ctrl-C or an error cancels the deadline, which ends the jobs that play under it.
    """
    with interrupts.deferred(), ThreadPoolExecutor(at_once) as threads:
        futures, results = [(status, threads.submit(job)) for status, job in jobs], []
        try:
            for status, future in futures:
                with listener.status(status):
                    while wait([future], timeout=0.1).not_done:
                        interrupts.check()
                results.append(future.result())
            interrupts.check()
        except BaseException:
            threads.shutdown(wait=False, cancel_futures=True)
            deadline.cancel()
            raise
    return results
