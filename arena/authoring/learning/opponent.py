"""An environment's opponent: any PLAYER, in the seat and under the limits of a tournament."""

import random
import sys
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import redirect_stderr, redirect_stdout
from queue import SimpleQueue
from typing import Any

import numpy as np

from arena.game import Game
from arena.players.player import require_runnable
from arena.players.seats.pool import SeatPool
from arena.referee.loop import OnFault, Referee
from arena.referee.seat import Seat
from arena.referee.seeds import GameSeeds
from arena.results.storage.run_spec import RunSpec

_Steps = SimpleQueue[tuple[Callable[[], None], Future[None]] | None]


class _Starter:
    """Linux kills a child when the thread that started it ends. So this keeps one thread alive.

    An executor would not do, since it takes no work once the main thread has finished.
    """

    def __init__(self) -> None:
        self._thread: threading.Thread | None = None

    def call(self, step: Callable[[], None]) -> None:
        if threading.current_thread() is threading.main_thread():  # That one stays alive too.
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
        self.name = player.name
        self._pool = SeatPool([player], spec.conditions, game, workers=1)
        self._generators = _generators()
        self._starter = _Starter()
        weakref.finalize(self, _close, self._pool, self._starter)

    def referee(self, learner: Seat, place: int, seeds: GameSeeds, on_fault: OnFault) -> Referee:
        """Return the referee for a game with the learner in this seat. Step it through `call`."""
        names, seats = [self.name], list[Seat]([self._pool.seat(self.name)])
        names.insert(place, "the learner")
        seats.insert(place, learner)
        return self._pool.referee(names, seats, seeds, "wins", on_fault)

    def call(self, step: Callable[[], None]) -> None:
        """Take a step in which the opponent's code runs, or its process starts."""
        if self._pool.seat(self.name).has_process:
            return self._starter.call(step)
        # In this process, a seat takes the streams and seeds the global generators.
        learners = _generators()
        _set_generators(self._generators)
        try:
            with redirect_stdout(sys.stdout), redirect_stderr(sys.stderr):
                step()
        finally:
            self._generators = _generators()
            _set_generators(learners)

    def clean_up(self) -> None:
        seat = self._pool.seat(self.name)
        seat.clean_up()
        seat.take_output()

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
