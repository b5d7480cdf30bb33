"""Isolation `none`: the strategy runs in the worker's own process."""

import io
import sys
import threading
from collections.abc import Callable, Sequence
from functools import partial
from time import perf_counter, process_time, thread_time
from typing import Any, TypeVar

from arena.players.seats.hosted import HostedSeat
from arena.players.seats.notices import Notice
from arena.referee.bank import TimeBank
from arena.referee.seat import Cause, Forfeit
from arena.sandbox.host.faults import as_forfeit
from arena.sandbox.host.shared_process import load_beside_others
from arena.sandbox.host.strategy import HostConfig, LoadedStrategy
from arena.sandbox.meter import QueueTime, queue_seconds
from arena.sandbox.output import OutputBuffer, Printed

T = TypeVar("T")
# Reading the processor's clock adds 20% to a quick move. A step shorter than 0.2 ms cannot have
# waited for long, so it is charged its wall time.
_QUICK = 0.0002


class InProcessSeat(HostedSeat):
    """Turns exceptions into forfeits. It cannot stop a slow move, but forfeits it afterward."""

    def __init__(self, config: HostConfig) -> None:
        self._config = config
        self._limits = limits = config.limits
        self._strategy: LoadedStrategy | None = None
        self._printed = OutputBuffer(self._turn)
        self._output = io.TextIOWrapper(
            self._printed,  # type: ignore[type-var]
            "utf-8",
            "backslashreplace",
            write_through=True,
        )
        self._queue = QueueTime()
        self._cpu_clock = process_time
        self._own_threads = {threading.current_thread()}
        self._threads_before: list[threading.Thread] = []
        self._cpu_seconds = self._read_at = self._waited = 0.0
        self._longest_quick_move = min(_QUICK, limits.move_seconds)
        self.seconds: list[float] = []

    def begin(self, seed: int, seat: int = 0, bank: TimeBank | None = None) -> None:
        self._construct(self._loaded(), seed)

    def _loaded(self) -> LoadedStrategy:
        if not self._strategy:
            load = partial(load_beside_others, self._config.source)
            limit = self._limits.startup_seconds
            self._strategy = self._call(load, partial(LoadedStrategy.load, self._config), limit)
        return self._strategy

    def _construct(self, strategy: LoadedStrategy, seed: int) -> None:
        self.seconds, self.idle_seconds, self._is_playing = [], 0.0, False
        self.timeout_seconds, self._retried = 0.0, ()
        self._call(strategy.begin, seed, self._limits.startup_seconds)
        self.notes = strategy.notes
        self._waited, self._is_playing = 0.0, True

    def catch_up(self, told: Sequence[Any]) -> None:
        self._loaded().catch_up(told)

    def choose_move(self, news: Any) -> str:
        """This is `_call` inlined for speed. A quick move makes no system call."""
        assert self._strategy
        sys.stdout = sys.stderr = self._output
        started = perf_counter()
        if started - self._read_at > _QUICK:
            started = self._read_clocks()
        try:
            move = self._strategy.choose_move(news)
        except BaseException as error:
            raise as_forfeit(error) from None
        finally:
            spent = perf_counter() - started
            if spent > self._longest_quick_move:
                wall, spent = spent, self._charge(started)
                self._waited += wall - spent
            self.seconds.append(spent)
        if spent > self._limits.move_seconds:
            raise Forfeit.overtime(self._limits.move_seconds)
        return move

    def game_over(self, news: Any) -> None:
        self.wall_seconds, self._is_playing = sum(self.seconds) + self._waited, False
        self.waited_seconds = self._queue.waited(self._waited)
        if self._strategy:
            self._call(self._strategy.game_over, news, self._limits.game_over_seconds)

    def clean_up(self) -> list[Notice]:
        if self._strategy:
            self._strategy.release()
        return []

    def _call(self, step: Callable[[Any], T], given: Any, limit: float) -> T:
        # A worker has no other use for its own streams, so they are not put back.
        sys.stdout = sys.stderr = self._output
        started = self._read_clocks()
        try:
            answer = step(given)
        except BaseException as error:
            raise as_forfeit(error) from None
        if perf_counter() - started > min(limit, _QUICK) and self._charge(started) > limit:
            raise Forfeit.overtime(limit)
        return answer

    def _read_clocks(self) -> float:
        # A thread that is already running may be another player's.
        self._threads_before = threading.enumerate()
        is_alone = self._own_threads.issuperset(self._threads_before)
        self._cpu_clock = process_time if is_alone else thread_time
        self._cpu_seconds, self._read_at = self._cpu_clock(), perf_counter()
        return self._read_at

    def _charge(self, started: float) -> float:
        """Return the processor time used since the wall time `started`."""
        spent = max(self._cpu_clock() - self._cpu_seconds - (started - self._read_at), 0)
        self.idle_seconds += perf_counter() - started - spent
        running = set(threading.enumerate())
        self._own_threads = (running - set(self._threads_before)) | (running & self._own_threads)
        return spent

    def take_output(self) -> list[Printed]:
        return self._printed.take_by_turn()


class BankedInProcessSeat(InProcessSeat):
    """Charges the time bank with each step's wall time, less any wait for a processor."""

    _bank: TimeBank

    def begin(self, seed: int, seat: int = 0, bank: TimeBank | None = None) -> None:
        assert bank
        self._bank = bank
        limit = min(self._limits.startup_seconds, bank.left)
        _, seconds = self._on_the_clock(partial(self._construct, self._loaded(), seed), limit)
        bank.charge(seconds)

    def choose_move(self, news: Any) -> str:
        limit = self._bank.start_move()
        self._loaded().set_time_left(self._bank.left)
        move, seconds = self._on_the_clock(partial(super().choose_move, news), limit)
        self._bank.end_move(seconds)
        return move

    def _on_the_clock(self, step: Callable[[], T], limit: float) -> tuple[T, float]:
        started = perf_counter() - queue_seconds()
        try:
            result = step()
        except Forfeit as fault:
            raise self._bank.overrun(limit) if fault.cause is Cause.OVERTIME else fault from None
        if (seconds := perf_counter() - queue_seconds() - started) > limit:
            self.timeout_seconds = seconds if self.seconds else 0.0  # A constructor is no move.
            raise self._bank.overrun(limit)
        return result, max(seconds, 0.0)
