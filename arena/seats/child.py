"""Isolation `process` and `sandbox`: a Python strategy runs in a child process."""

import pickle
from contextlib import suppress
from typing import Any

from arena.errors import ArenaError
from arena.game import Termination
from arena.host import protocol
from arena.host.protocol import CHOOSE_MOVE, read_reply, request
from arena.host.strategy import HostConfig
from arena.referee.conditions import Limits
from arena.referee.seat import Forfeit
from arena.sandbox import interpreter
from arena.sandbox.limits import resource_limits
from arena.sandbox.output import OutputBuffer
from arena.sandbox.process import MeteredProcess
from arena.sandbox.recycling import Recycler
from arena.seats.hosted import HostedSeat
from arena.seats.notices import Notice
from arena.text import one_line

_BOOT_SECONDS = 30.0
_MAX_SLOW_GAME_OVERS = 2


class ChildSeat(HostedSeat):
    """Keeps one process from game to game, and replaces it when it has been closed."""

    def __init__(self, config: HostConfig, limits: Limits, sandboxed: bool) -> None:
        self._config = config
        self._limits = limits
        self._sandboxed = sandboxed
        self._process: MeteredProcess | None = None
        self._printed = OutputBuffer()
        self._fault: Forfeit | None = None
        self._ended_cleanly = True
        self._has_raised = self._has_finished_a_game = False
        self._slow_game_overs = 0
        self._peak_bytes = 0
        self.seconds: list[float] = []

    @property
    def resident_bytes(self) -> int:
        return max(self._peak_bytes, self._process.resident_bytes if self._process else 0)

    def begin(self, seed: int) -> None:
        self.seconds, self.wall_seconds, self._fault = [], 0.0, None
        if self._process and self._process.is_alive():
            self._process.resume()
            # What earlier games left may be the cause of a failure. The strategy has seen nothing
            # of this game yet, so a second try gives it no advantage.
            with suppress(Forfeit):
                return self._construct(seed)
            self.take_output()
        self.close()
        self._peak_bytes, self._has_finished_a_game = self.resident_bytes, False
        self._process = self._start_process()
        try:
            self._process.ask(request(protocol.LOAD, None), self._limits.startup_seconds)
        except Forfeit:
            self.close()
            raise
        self._recycler = Recycler(self._process, self._limits.memory_mb)
        self._construct(seed)

    def _construct(self, seed: int) -> None:
        assert self._process
        self._process.idle_seconds, self._ended_cleanly, self._has_raised = 0.0, False, False
        self._process.ask(request(protocol.BEGIN, seed), self._limits.startup_seconds)

    def _start_process(self) -> MeteredProcess:
        """Return a new process that has confined itself, and has not yet imported the strategy."""
        config, memory_mb = self._config, self._limits.memory_mb
        command = interpreter.command("arena.host.main")
        process = MeteredProcess(command, config.source.home, memory_mb, self._printed, read_reply)
        own = [*config.source.paths, *config.observer_modules.values()]
        readable = [*interpreter.shared_paths(), *own] if self._sandboxed else None
        set_up = pickle.dumps((config, resource_limits(memory_mb), readable))
        try:
            process.ask(request(protocol.SET_UP, set_up), _BOOT_SECONDS)
        except Forfeit as fault:
            # None of the strategy's code has run, so this is not its fault.
            last_line = one_line(self._printed.take().strip().rpartition("\n")[2])
            raise ArenaError(
                f"A process for a strategy {fault} before it was ready. {last_line}"
            ) from None
        process.on_wait = self._inspect_opponents
        return process

    def choose_move(self, news: Any) -> str:
        process = self._process
        assert process
        if self._fault:
            raise self._fault
        try:
            move = process.ask(request(CHOOSE_MOVE, news), self._limits.move_seconds)
        except Forfeit as fault:
            self._has_raised = fault.termination == Termination.ERROR
            raise
        self.seconds.append(process.spent)
        self.wall_seconds += process.wall_seconds
        return move

    def game_over(self, news: Any) -> None:
        process, limit = self._process, self._limits.move_seconds
        if not process or process.closed or self._slow_game_overs >= _MAX_SLOW_GAME_OVERS:
            return
        idle_before, timed_out = process.idle_seconds, False
        try:  # Waiting for the answer keeps a fault of this game from landing in the next.
            answer = process.ask(request(protocol.GAME_OVER, news), limit)
            self._ended_cleanly = answer == protocol.done(protocol.GAME_OVER)
        except Forfeit as fault:
            timed_out = fault.termination == Termination.TIMEOUT
            raise
        finally:
            is_slow = timed_out or process.idle_seconds - idle_before > max(limit, 1)
            self._slow_game_overs = self._slow_game_overs + 1 if is_slow else 0

    def clean_up(self) -> list[Notice]:
        notices = [Notice.slow_game_over()] if self._slow_game_overs >= _MAX_SLOW_GAME_OVERS else []
        self.idle_seconds = self._process.idle_seconds if self._process else 0.0
        if not self._process or self._process.closed:
            return notices
        try:
            if not self._ended_cleanly:
                self._collect_garbage()
            leak = self._recycler.leak(self._collect_garbage)
        except Forfeit:  # The game is over, so a new process is all that it costs.
            self.close()
            return notices
        self.leftovers = self._process.leftovers
        # An error in a process that used to work may come from what it kept, and would recur.
        if leak or self._recycler.is_old() or (self._has_raised and self._has_finished_a_game):
            self.close()
        self._has_finished_a_game = bool(self.seconds) and not self._has_raised
        return [*notices, Notice.leaks(leak)] if leak else notices

    def _collect_garbage(self) -> None:
        assert self._process
        kind = protocol.COLLECT_GARBAGE
        answer = self._process.ask(request(kind, None), self._limits.startup_seconds)
        if answer != protocol.done(kind):  # An extra reply has put the answers out of step.
            raise Forfeit.malformed()
        self._ended_cleanly = True

    def _inspect_opponents(self) -> None:
        for opponent in self.opponents:  # Their threads can take memory while they wait.
            opponent.inspect()

    def inspect(self) -> None:
        if self._process and not self._process.closed:
            try:
                self._process.inspect()
            except Forfeit as fault:
                self._fault = fault
                self.close()

    def take_output(self) -> str:
        if self._process and not self._process.closed:
            self._process.drain()
        return self._printed.take()

    def pause(self) -> None:
        if self._process:
            self._process.pause()

    def close(self) -> None:
        if self._process:
            self._process.close()
