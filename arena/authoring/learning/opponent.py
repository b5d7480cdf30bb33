"""An environment's opponent: any PLAYER, in the seat and under the limits of a tournament."""

import random
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import partial
from queue import SimpleQueue
from typing import Any

import numpy as np

from arena.game import Game
from arena.players.player import require_runnable
from arena.players.seats.hosted import HostedSeat
from arena.players.seats.pool import SeatPool
from arena.referee.loop import Fault
from arena.results.storage.run_spec import RunSpec
from arena.sandbox.blame.forfeits import confirm_fault

_Steps = SimpleQueue[tuple[Callable[[], None], Future[None]] | None]


class _Starter:
    """Linux kills a child when the thread that started it ends. So this has a thread that stays.

    An executor would not do, since it takes no work once the main thread has finished.
    """

    def __init__(self) -> None:
        self._thread: threading.Thread | None = None

    def call(self, step: Callable[[], None]) -> None:
        if threading.current_thread() is threading.main_thread():  # It stays too.
            return step()
        if not (self._thread and self._thread.is_alive()):  # A fork leaves threads behind.
            self._steps: _Steps = SimpleQueue()
            self._thread = threading.Thread(target=_serve, args=(self._steps,), daemon=True)
            self._thread.start()
        done: Future[None] = Future()
        self._steps.put((step, done))
        return done.result()

    def close(self) -> None:
        if self._thread:
            self._steps.put(None)
            self._thread = None


def _serve(steps: _Steps) -> None:
    for step, done in iter(steps.get, None):
        try:
            step()
        except BaseException as error:
            done.set_exception(error)
        else:
            done.set_result(None)
        del step, done  # An error's traceback would keep the environment from being collected.


class Opponent:
    """The first player of a spec. Its process starts on first use."""

    def __init__(self, spec: RunSpec, game: Game) -> None:
        player = require_runnable(spec.players[0])
        self.name, self._game, self._conditions = player.name, game, spec.conditions
        self._pool = SeatPool([player], spec.conditions, game, workers=1)
        self._generators = _generators()
        self._starter = _Starter()
        weakref.finalize(self, _close, self._pool, self._starter)

    @contextmanager
    def seat(self) -> Iterator[HostedSeat]:
        """In this process, a seat takes the streams and seeds the global generators."""
        seat = self._pool.seat(self.name)
        if seat.has_process:
            yield seat
            return
        learners = _generators()
        _set_generators(self._generators)
        try:
            with redirect_stdout(sys.stdout), redirect_stderr(sys.stderr):
                yield seat
        finally:
            self._generators = _generators()
            _set_generators(learners)

    def begin(self, seed: int, place: int) -> None:
        self._may_start_a_process(lambda seat: seat.begin(seed, place))

    def confirm(self, fault: Fault) -> None:
        """Return if the fault is the opponent's own, and not the machine's."""
        control = self._pool.control_for(self.name)
        self._may_start_a_process(
            lambda _: confirm_fault(self.name, fault, self._game, self._conditions, control)
        )

    def _may_start_a_process(self, step: Callable[[HostedSeat], None]) -> None:
        with self.seat() as seat:
            if seat.has_process:
                self._starter.call(partial(step, seat))
            else:
                step(seat)

    def close(self) -> None:
        _close(self._pool, self._starter)


def _close(pool: SeatPool, starter: _Starter) -> None:
    pool.close()
    starter.close()


def _generators() -> tuple[Any, Any]:
    return random.getstate(), np.random.get_state()


def _set_generators(states: tuple[Any, Any]) -> None:
    random.setstate(states[0])
    np.random.set_state(states[1])
