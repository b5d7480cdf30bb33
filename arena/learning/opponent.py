"""An environment's opponent: any PLAYER, in the seat and under the limits of a tournament."""

import random
import sys
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

import numpy as np

from arena.blame.forfeits import confirm_fault
from arena.errors import ArenaError
from arena.game import Game
from arena.referee.loop import Fault
from arena.seats.hosted import HostedSeat
from arena.seats.pool import SeatPool
from arena.storage.run_spec import RunSpec


class Opponent:
    """The first player of a spec. Its process starts on first use."""

    def __init__(self, spec: RunSpec, game: Game) -> None:
        player = spec.players[0]
        if player.exclusion:
            raise ArenaError(f"{player.name} cannot start: {player.exclusion.message}")
        self.name, self._game, self._conditions = player.name, game, spec.conditions
        self._pool = SeatPool([player], spec.conditions, game, workers=1)
        self._generators = _generators()
        weakref.finalize(self, self._pool.close)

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

    def confirm(self, fault: Fault) -> None:
        """Return if the fault is the opponent's own, and not the machine's."""
        with self.seat():
            control = self._pool.control_for(self.name)
            confirm_fault(self.name, fault, self._game, self._conditions, control)

    def close(self) -> None:
        self._pool.close()


def _generators() -> tuple[Any, Any]:
    return random.getstate(), np.random.get_state()


def _set_generators(states: tuple[Any, Any]) -> None:
    random.setstate(states[0])
    np.random.set_state(states[1])
