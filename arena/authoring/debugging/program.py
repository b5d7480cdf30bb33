"""`arena replay --debug` for a program: running it on a recorded game, or saving its input."""

import os
import select
import subprocess
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from io import FileIO
from pathlib import Path
from typing import Any

from arena.authoring.debugging import processes
from arena.errors import ArenaError, InputError
from arena.players.player import OWN_PROTOCOL, Program
from arena.players.seats.program.answers import Answers
from arena.players.seats.program.messages import Messages
from arena.referee.conditions import Limits
from arena.sandbox import launches
from arena.sandbox.host.debugger import IF_TRUSTED, replay
from arena.sandbox.host.script import Script, Turn
from arena.sandbox.host.source import Source
from arena.sandbox.host.watchdog import patience, stopped
from arena.sandbox.launcher import GO
from arena.sandbox.process import exit_forfeit
from arena.text import printable

_ADVICE = "For your own debugger, save the input up to there: --ply {} --write-input FILE"


def require_own_protocol(name: str, protocol: str) -> None:
    if protocol not in ("", OWN_PROTOCOL):
        raise InputError(
            f"{name} speaks {protocol.upper()}, and --debug speaks only Arena's own protocol. "
            "After a forfeit, its log has the position to paste into it. For a whole game, use "
            "arena export --format pgn."
        )


def write_input(script: Script, messages: Messages, file: Path) -> None:
    """Write all that the program was sent in the game, or up to the move `stop_at`."""
    parts = [messages.start(script.seed, script.seat)]
    messages.catch_up(script.opening)
    turns = [turn for turn in script.turns if turn.ply <= (script.stop_at or turn.ply)]
    parts += [messages.move(turn.news, turn.time_left) for turn in turns]
    if not script.stop_at:
        parts.append(messages.end(script.last_news))
    file.write_bytes(b"".join(parts))


def run_program(
    script: Script,
    messages: Messages,
    program: Program,
    source: Source,
    limits: Limits,
    confined: bool,
) -> int:
    """Feed it the game, with what it prints on the terminal. Return an exit status."""
    with ExitStack() as stack:
        (its_input, requests), (answers, its_output) = _pipe(stack), _pipe(stack)
        with its_input, its_output:
            started = _started(program, source, limits, confined, its_input, its_output)
            process = stack.enter_context(started)
        player = _ReplayedProgram(process, requests, answers, messages, limits, confined)
        try:
            return replay(script, player, _ADVICE)
        finally:
            requests.close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)


def _pipe(stack: ExitStack) -> tuple[FileIO, FileIO]:
    read_end, write_end = os.pipe()
    return stack.enter_context(FileIO(read_end)), stack.enter_context(FileIO(write_end, "w"))


def _started(
    program: Program,
    source: Source,
    limits: Limits,
    confined: bool,
    its_input: FileIO,
    its_output: FileIO,
) -> AbstractContextManager["subprocess.Popen[bytes]"]:
    if not confined:
        first, *arguments = program.command
        command = [program.runtime.executable if program.runtime else first, *arguments]
        return processes.unconfined(command, stdin=its_input, stdout=its_output, cwd=source.home)
    launch = launches.for_program(
        program.command, program.runtime, source.home, source.paths, limits.memory_mb, True
    )
    pipes = its_input.fileno(), its_output.fileno()
    command = [*launch.command(), *map(str, (os.getpid(), *pipes))]
    return processes.confined(command, pass_fds=pipes, cwd=os.sep)


class _ReplayedProgram:
    def __init__(
        self,
        process: "subprocess.Popen[bytes]",
        requests: FileIO,
        answers: FileIO,
        messages: Messages,
        limits: Limits,
        confined: bool,
    ) -> None:
        self._process, self._input, self._output = process, requests, answers
        self._messages = messages
        self._limits = limits
        self._confined = confined
        self._answers = Answers(self._show)
        os.set_blocking(requests.fileno(), False)

    @property
    def view(self) -> Any:
        return self._messages.view

    def begin(self, seed: int, seat: int) -> None:
        limit = self._limits.startup_seconds
        if self._confined:  # The launcher is the first to answer.
            self._ask(b"", "Its start", limit)
            self._input.write(GO)
        self._ask(self._messages.start(seed, seat), "Its start", limit)

    def catch_up(self, told: Sequence[Any]) -> None:
        self._messages.catch_up(told)

    def take_turn(self, turn: Turn) -> str:
        message, limit = self._messages.move(turn.news, turn.time_left), turn.limit(self._limits)
        try:
            # It may have forfeited by not answering, and the end of its input ends that wait.
            return self._ask(message, f"Move {turn.ply}", limit, is_last=turn.recorded is None)
        except ArenaError as error:
            raise ArenaError(f"{self.view}\n{error}\n{_ADVICE.format(turn.ply)}") from None

    def is_legal(self, move: str) -> bool:
        return move in map(self._messages.observer.spell, self.view.legal_moves)

    def game_over(self, news: Any) -> None:
        self._ask(self._messages.end(news), "Its end", self._limits.game_over_seconds, is_last=True)

    def _ask(self, unsent: bytes, step: str, limit: float, is_last: bool = False) -> str:
        self._answers.expect(self._messages.last_id)
        deadline, has_output = time.monotonic() + patience(limit), True
        while (left := deadline - time.monotonic()) > 0 and has_output:
            if is_last and not unsent:
                self._input.close()
            writers = [self._input] if unsent else []
            readable, writable, _ = select.select([self._output], writers, [], left)
            if writable:
                try:
                    unsent = unsent[self._input.write(unsent) or 0 :]
                except BrokenPipeError:
                    unsent = b""
            if readable:
                data = self._output.read(2**16)
                has_output = bool(data)
                if (answer := self._answers.feed(data)) is not None:
                    return answer
        self._answers.flush()
        raise ArenaError(self._failure(max(left, 0)) or stopped(step, limit))

    def _failure(self, seconds: float) -> str:
        """Say how the program has ended, if it does so within this time."""
        try:
            status = self._process.wait(seconds)
        except subprocess.TimeoutExpired:
            return ""
        ending = exit_forfeit(status).reason if status else "exited"
        advice = f" The sandbox may have refused something. {IF_TRUSTED}" if self._confined else ""
        return f"The program {ending}, with no answer to request {self._messages.last_id}.{advice}"

    def _show(self, output: bytes) -> None:
        text = output.decode(errors="backslashreplace")
        print(printable(text) if self._confined else text, end="", flush=True)
