"""Isolation `none`: the strategy runs in the worker's own process."""

import io
import sys
from collections.abc import Callable
from time import perf_counter, process_time
from typing import Any, TypeVar

from arena.host.strategy import HostConfig, LoadedStrategy, as_forfeit
from arena.referee.conditions import Limits
from arena.referee.seat import Forfeit
from arena.sandbox.output import OutputBuffer
from arena.seats.hosted import HostedSeat

T = TypeVar("T")
# Reading the processor's clock costs a fifth of a quick move. A step shorter than this cannot
# have waited for much, so its wall time stands in.
_QUICK = 0.0002


class InProcessSeat(HostedSeat):
    """Turns exceptions into forfeits. It cannot stop a slow move, but forfeits it afterwards."""

    def __init__(self, config: HostConfig, limits: Limits) -> None:
        self._config = config
        self._limits = limits
        self._player: LoadedStrategy | None = None
        self._printed = OutputBuffer()
        self._output = io.TextIOWrapper(
            self._printed,  # type: ignore[type-var]
            "utf-8",
            "backslashreplace",
            write_through=True,
        )
        self._reading = self._read_at = self._spent = 0.0
        self.seconds: list[float] = []

    def begin(self, seed: int) -> None:
        limit = self._limits.startup_seconds
        self._player = self._player or self._call(LoadedStrategy.load, self._config, limit)
        self._call(self._player.begin, seed, limit)
        self.seconds = []

    def choose_move(self, news: Any) -> str:
        assert self._player
        move = self._call(self._player.choose_move, news, self._limits.move_seconds)
        self.seconds.append(self._spent)
        return move

    def game_over(self, news: Any) -> None:
        if self._player:
            self._call(self._player.game_over, news, self._limits.move_seconds)

    def _call(self, step: Callable[[Any], T], given: Any, limit: float) -> T:
        # A worker has no other use for its own streams, so they are not put back.
        sys.stdout = sys.stderr = self._output
        started = perf_counter()
        if started - self._read_at > _QUICK:
            self._reading = process_time()
            self._read_at = started = perf_counter()
        try:
            answer = step(given)
        except BaseException as error:
            raise as_forfeit(error) from None
        spent = perf_counter() - started
        if spent > _QUICK or spent > limit:
            spent = max(process_time() - self._reading - (started - self._read_at), 0)
            if spent > limit:
                raise Forfeit.overtime(limit)
        self._spent = spent
        return answer

    def take_output(self) -> str:
        return self._printed.take()
