"""Isolation `process` and `sandbox`: a Python strategy runs in a child process."""

import pickle
import signal
from collections.abc import Sequence
from functools import partial
from typing import Any

from arena.players.player import Player
from arena.players.seats.process_seat import ProcessSeat
from arena.referee.seat import Forfeit
from arena.sandbox import interpreter
from arena.sandbox.access import network_paths
from arena.sandbox.host import protocol
from arena.sandbox.host.protocol import CHOOSE_MOVE, CHOOSE_WITH_BANK, request
from arena.sandbox.host.stacks import where_stuck
from arena.sandbox.host.strategy import HostConfig, Retry
from arena.sandbox.limits import resource_limits
from arena.sandbox.process import MeteredProcess


def readable_paths(config: HostConfig) -> list[str]:
    """Return all that a strategy's process may read in the sandbox."""
    paths = [*interpreter.shared_paths(), *config.source.paths, *config.observer_modules.values()]
    return [*paths, *network_paths()] if config.wait_seconds else paths


class ChildSeat(ProcessSeat[MeteredProcess]):
    def __init__(self, config: HostConfig, sandboxed: bool, player: Player) -> None:
        super().__init__(config.limits, sandboxed, player)
        self._config = config
        self._untold: Sequence[Any] = ()
        self._stuck_at = ""

    def _start_process(self) -> MeteredProcess:
        self._stuck_at = ""
        config, memory_mb = self._config, self._limits.memory_mb
        process = MeteredProcess(
            interpreter.command("arena.sandbox.host.main"),
            config.source.home,
            memory_mb,
            self._printed,
            protocol.Replies(self._note),
            self._access,
        )
        readable = readable_paths(config) if self._sandboxed else None
        set_up = pickle.dumps((config, resource_limits(memory_mb), readable))
        self._await_boot(process, request(protocol.SET_UP, set_up))
        process.on_timeout = self._note_where_stuck
        return process

    def _load(self, process: MeteredProcess) -> None:
        process.ask(request(protocol.LOAD, None), self._limits.startup_seconds)

    def _begin_request(self, seed: int, seat: int) -> bytes:
        self._untold = ()
        return request(protocol.BEGIN, seed)

    def catch_up(self, told: Sequence[Any]) -> None:
        self._untold = told

    def _move_request(self, news: Any, time_left: float | None) -> bytes:
        if type(news) is Retry:
            return request(protocol.RETRY, news.why)
        write = self._after_opening if self._untold else request
        if time_left is None:
            return write(CHOOSE_MOVE, news)
        return write(CHOOSE_WITH_BANK, (news, time_left))

    def _end_request(self, news: Any) -> bytes:
        write = self._after_opening if self._untold else request
        return write(protocol.GAME_OVER, news)

    def _after_opening(self, kind: int, argument: Any) -> bytes:
        told, self._untold = self._untold, ()
        return request(protocol.AFTER_OPENING, (told, kind, argument))

    def _is_clean_end(self, answer: str) -> bool:
        return answer == protocol.done(protocol.GAME_OVER)

    def _note_where_stuck(self) -> None:
        assert self._process
        ask = partial(self._process.reply_to_signal, signal.SIGUSR2)
        self._stuck_at = where_stuck(ask(), ask)

    def _explained(self, fault: Forfeit) -> Forfeit:
        fault.traceback += self._stuck_at
        return fault

    def _is_reusable(self) -> bool:
        if not self._ended_cleanly:
            self._collect_garbage()
        return True

    def _collect_garbage(self) -> None:
        assert self._process
        kind = protocol.COLLECT_GARBAGE
        answer = self._process.ask(request(kind, None), self._limits.startup_seconds)
        if answer != protocol.done(kind):  # An extra reply has put the answers out of step.
            raise Forfeit.malformed()
        self._ended_cleanly = True
