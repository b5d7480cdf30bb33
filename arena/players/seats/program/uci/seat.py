"""A chess engine in a child process, which is spoken to in UCI."""

import re
from collections.abc import Sequence
from typing import Any

from arena.game import Game, IllegalMove, Termination
from arena.game.openspiel.chess import CHESS, Position, other_game
from arena.players.player import Program, Runnable
from arena.players.seats.program.advice import Exchange, Mistake, explained
from arena.players.seats.program.seat import ProgramSeat
from arena.players.seats.program.uci.answers import EngineAnswers
from arena.players.seats.program.uci.go import go
from arena.players.seats.program.uci.info import note_for
from arena.players.seats.program.uci.options import SEARCH_LIMITS, Options
from arena.referee.bank import TimeBank
from arena.referee.conditions import Conditions
from arena.referee.seat import Cause, Forfeit
from arena.sandbox.cgroup import usable_cores
from arena.sandbox.program_process import ProgramProcess
from arena.text import one_line

_ERROR = re.compile(r"(?im)^info string error:? *(.+)")
_SHOWN_CHARACTERS = 10_000  # A whole position, so that it can be pasted into the engine.


class UciSeat(ProgramSeat):
    _answers: EngineAnswers

    def __init__(
        self, player: Runnable, program: Program, conditions: Conditions, game: Game
    ) -> None:
        super().__init__(player, program, conditions, game)
        self._params = player.spec.params
        self._is_chess = not other_game(conditions.game, conditions.rules)

    def _new_answers(self) -> EngineAnswers:
        return EngineAnswers(self._printed.write)

    def begin(self, seed: int, seat: int = 0, bank: TimeBank | None = None) -> None:
        if not self._is_chess:
            reason = f"is a UCI engine, so it plays standard {CHESS} and not this game"
            raise Forfeit(Termination.ERROR, reason, cause=Cause.OTHER_GAME)
        super().begin(seed, seat, bank)

    def _load(self, process: ProgramProcess) -> None:
        """Its options are set here, so that making its tables counts as starting up."""
        limit = self._limits.startup_seconds
        try:
            process.await_reading(self._command("uci\n", "uciok"), limit)
            if not self._answers.is_answered:
                process.ask(b"", limit)
        except Forfeit as fault:
            raise self._in_start_up('before it answered "uci" with "uciok"', fault) from None
        options = Options(self._answers.declarations, self._params)
        self._threads = options.threads
        try:
            process.ask(self._command(f"{options.commands}isready\n", "readyok"), limit)
        except Forfeit as fault:
            raise self._in_start_up("before it was ready with its options set", fault) from None
        self._has_forked = not self._sandboxed and process.has_children()

    def _in_start_up(self, when: str, fault: Forfeit) -> Forfeit:
        reason = f"{fault.reason}, {when}"
        last_line = one_line(self._printed.text().strip().rpartition("\n")[2], 150)
        if last_line and fault.termination == Termination.CRASH:
            reason += f". Its last line was: {last_line}"
        return Forfeit(fault.termination, reason, cause=fault.cause)

    def _begin_request(self, seed: int, seat: int) -> bytes:
        self._position = Position()
        self._cores = min(self._threads, usable_cores()) if self._threads > 1 else 1
        return self._command("ucinewgame\nisready\n", "readyok")

    def catch_up(self, told: Sequence[Any]) -> None:
        for news in told:
            self._position.follow(news)

    def _move_request(self, news: Any, time_left: float | None) -> bytes:
        self._position.follow(news)
        moves = self._position.uci_moves  # All of them, or the engine could not see a repetition.
        position = " ".join(["startpos", "moves", *moves]) if moves else "startpos"
        search = go(self._params, self._limits, time_left, self._cores)
        return self._command(f"position {position}\n{search}\n", "bestmove")

    def choose_move(self, news: Any) -> str:
        move = super().choose_move(news).lower()  # Some engines promote with a capital letter.
        if note := note_for(move, self._answers.reports):
            self._notebook.add(len(self.seconds) - 1, note)
        if (action := self._position.action_of(move)) is None:
            why = f"{move[:40]!r} is not among the legal moves" if move else "bestmove had no move"
            return self.retry_move(IllegalMove(why))
        return str(action)

    def retry_move(self, error: IllegalMove) -> str:
        """UCI has no way to tell an engine that its move was refused."""
        raise self._explained(Forfeit.illegal(error))

    def _end_request(self, news: Any) -> bytes:
        return self._command("isready\n", "readyok")

    def _is_reusable(self) -> bool:
        return True  # `ucinewgame` may come at any time.

    def _command(self, lines: str, answer: str) -> bytes:
        self._answers.expect_word(answer)
        self._sent = lines.encode(errors="replace")
        return self._sent

    def _explained(self, fault: Forfeit) -> Forfeit:
        answers = self._answers
        if answers.is_answered and not self.seconds and fault.termination == Termination.ERROR:
            return fault  # The mistake is in its params.
        exchange = Exchange(self._sent, answers.recent, self._printed.text(), answers.is_answered)
        return explained(fault, exchange, self._sandboxed, self._mistake, _SHOWN_CHARACTERS)

    def _mistake(self, fault: Forfeit, exchange: Exchange) -> Mistake | None:
        if fault.termination == Termination.CRASH and (error := _ERROR.search(exchange.printed)):
            return Mistake(f"said: {one_line(error[1], 150)}", "Check its options and its files.")
        if fault.termination != Termination.TIMEOUT or self._answers.word != "bestmove":
            return None
        if fault.cause is not Cause.OVERTIME:
            return Mistake('sent no "bestmove" in time', "Flush standard output after each line.")
        if fixed := [name for name in SEARCH_LIMITS if name in self._params]:
            return Mistake(
                f"is told no time, since its params set {' and '.join(fixed)}",
                "Shorten its search, or give it more time under [limits].",
            )
        return None
