"""A program in a child process, which is sent lines and answers in lines."""

import os
from collections.abc import Sequence
from typing import Any

from arena.game import Game
from arena.players.player import Program, Runnable
from arena.players.seats.notices import EXITS, FORKS, Notice
from arena.players.seats.process_seat import ProcessSeat
from arena.players.seats.program.advice import Exchange, explained
from arena.players.seats.program.answers import Answers
from arena.players.seats.program.messages import FIRST_LINE, Messages
from arena.referee.conditions import Conditions
from arena.referee.seat import Forfeit
from arena.sandbox import launches
from arena.sandbox.limits import Usage
from arena.sandbox.output import Printed
from arena.sandbox.program_process import ProgramProcess


class ProgramSeat(ProcessSeat[ProgramProcess]):
    def __init__(
        self, player: Runnable, program: Program, conditions: Conditions, game: Game
    ) -> None:
        super().__init__(conditions.limits, conditions.isolation == "sandbox", player)
        self._launch = launches.for_program(
            program.command,
            program.runtime,
            player.source.home,
            player.source.paths,
            conditions.limits.memory_mb,
            self._sandboxed,
            self._access.network,
        )
        self._messages = Messages(conditions, game, player.spec.params)
        self._answers = self._new_answers()
        self._sent = b""
        self._has_forked = False

    def _new_answers(self) -> Answers:
        return Answers(self._printed.write)

    def _start_process(self) -> ProgramProcess:
        self._answers, self._messages.last_id = self._new_answers(), 0
        process = ProgramProcess(
            self._launch.command(),
            os.sep,
            self._limits.memory_mb,
            self._printed,
            self._answers,
            self._access,
        )
        self._await_boot(process, b"")
        return process

    def _load(self, process: ProgramProcess) -> None:
        self._sent, self._answers.recent = FIRST_LINE, b""
        process.await_reading(FIRST_LINE, self._limits.startup_seconds)
        self._has_forked = not self._sandboxed and process.has_children()

    def _begin_request(self, seed: int, seat: int) -> bytes:
        already_sent = b"" if self._messages.last_id else FIRST_LINE
        return self._request(self._messages.start(seed, seat)).removeprefix(already_sent)

    def catch_up(self, told: Sequence[Any]) -> None:
        self._messages.catch_up(told)

    def _move_request(self, news: Any, time_left: float | None) -> bytes:
        return self._request(self._messages.move(news, time_left))

    def _end_request(self, news: Any) -> bytes:
        return self._request(self._messages.end(news))

    def _request(self, message: bytes) -> bytes:
        self._answers.expect(self._messages.last_id)
        self._sent = message
        return message

    def _explained(self, fault: Forfeit) -> Forfeit:
        answers = self._answers
        exchange = Exchange(self._sent, answers.recent, self._printed.text(), answers.is_answered)
        return explained(fault, exchange, self._sandboxed)

    def _is_reusable(self) -> bool:
        return self._ended_cleanly  # A program is never sent `start` in the middle of a game.

    def _allowance(self) -> Usage:
        """A virtual machine's own threads keep waking. Their time is charged like any other."""
        allowance = super()._allowance()
        return allowance._replace(active_threads=allowance.threads)

    def clean_up(self) -> list[Notice]:
        notices = super().clean_up()
        if self._has_exited_between_games:
            notices.append(EXITS)
        if self._has_forked:
            notices.append(FORKS)
        # A heap that grows from game to game may only be waiting for its garbage collector.
        self.leftovers = self.leftovers._replace(resident_bytes=0, reserved_bytes=0)
        return notices

    def take_output(self) -> list[Printed]:
        if self._process and self._process.closed:
            self._answers.flush()
        return super().take_output()
