"""`arena replay --debug` for a program: running it on a recorded game, or saving its input."""

import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from arena.errors import ArenaError
from arena.host.debugger import replay
from arena.host.script import Script, Turn
from arena.players.player import Player
from arena.sandbox.interpreter import DETERMINISTIC_ENV
from arena.sandbox.process import exit_forfeit
from arena.seats.program.answers import Answers
from arena.seats.program.messages import Messages

_ADVICE = "For your own debugger, save the input up to there: --ply {} --write-input FILE"


def write_input(script: Script, messages: Messages, file: Path) -> None:
    """Write all that the program was sent in the game, or up to the move `stop_at`."""
    parts = [messages.start(script.seed, script.seat)]
    messages.catch_up(script.opening)
    turns = [turn for turn in script.turns if turn.ply <= (script.stop_at or turn.ply)]
    parts += [messages.move(turn.news, turn.time_left) for turn in turns]
    if not script.stop_at:
        parts.append(messages.end(script.last_news))
    file.write_bytes(b"".join(parts))


def run_program(script: Script, messages: Messages, player: Player) -> int:
    """Feed it the game, with what it prints on the terminal. Return an exit status."""
    assert player.program and player.source
    (first, *arguments), runtime = player.program.command, player.program.runtime
    process = subprocess.Popen(
        [runtime.executable if runtime else first, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
        cwd=player.source.home,
        env={**os.environ, **DETERMINISTIC_ENV},
    )
    with process:
        try:
            return replay(script, _ReplayedProgram(process, messages), _ADVICE)
        finally:
            assert process.stdin
            process.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)
            process.kill()


class _ReplayedProgram:
    def __init__(self, process: "subprocess.Popen[bytes]", messages: Messages) -> None:
        assert process.stdin and process.stdout
        self._process, self._input, self._output = process, process.stdin, process.stdout
        self._messages = messages
        self._answers = Answers(_show)

    @property
    def view(self) -> Any:
        return self._messages.view

    def begin(self, seed: int, seat: int) -> None:
        self._ask(self._messages.start(seed, seat))

    def catch_up(self, told: Sequence[Any]) -> None:
        self._messages.catch_up(told)

    def take_turn(self, turn: Turn) -> str:
        message = self._messages.move(turn.news, turn.time_left)
        # It may have forfeited by not answering, and the end of its input ends that wait.
        return self._ask(message, is_last=turn.recorded is None)

    def is_legal(self, move: str) -> bool:
        return move in map(self._messages.observer.spell, self.view.legal_moves)

    def game_over(self, news: Any) -> None:
        self._ask(self._messages.end(news), is_last=True)

    def _ask(self, message: bytes, is_last: bool = False) -> str:
        self._answers.expect(self._messages.last_id)
        with suppress(BrokenPipeError):
            self._input.write(message)
        if is_last:
            self._input.close()
        while data := self._output.read(2**16):
            if (answer := self._answers.feed(data)) is not None:
                return answer
        self._answers.flush()
        status = self._process.wait()
        ending = exit_forfeit(status).reason if status else "exited"
        raise ArenaError(
            f"The program {ending}, with no answer to request {self._messages.last_id}."
        )


def _show(output: bytes) -> None:
    print(output.decode(errors="backslashreplace"), end="", file=sys.stdout, flush=True)
