"""A player in a child process, which is kept from game to game and held to its limits."""

from abc import abstractmethod
from typing import Any, Generic, TypeVar

from arena.errors import ArenaError
from arena.game import Termination
from arena.players.player import Player
from arena.players.seats.hosted import HostedSeat
from arena.players.seats.notices import SLOW_GAME_OVER, Notice
from arena.players.secrets import access_of
from arena.referee.bank import TimeBank
from arena.referee.conditions import Limits
from arena.referee.notes import Note, Notebook
from arena.referee.seat import Cause, Forfeit
from arena.sandbox.limits import Usage, leftover_allowance
from arena.sandbox.output import OutputBuffer, Printed
from arena.sandbox.process import MeteredProcess
from arena.sandbox.recycling import Recycler
from arena.text import one_line

_BOOT_SECONDS = 30.0
_MAX_SLOW_GAME_OVERS = 2
_HAND_OVER_SECONDS = 0.0002  # A move waits up to this long for its worker, on the same core.
_MAX_CARRIED_SHARE = 0.05  # Of a full time bank.
Process = TypeVar("Process", bound=MeteredProcess)


class ProcessSeat(HostedSeat, Generic[Process]):
    """Replaces its process when that has been closed. A subclass writes the requests."""

    has_process = True

    def __init__(self, limits: Limits, sandboxed: bool, player: Player) -> None:
        self._access = access_of(player)
        self._notebook = Notebook(player.note_bytes)
        self._limits = limits
        self._sandboxed = sandboxed
        self._process: Process | None = None
        self._charged_until = 0.0
        """The process's processor time at the end of its last step on a bank's clock."""
        self._printed = OutputBuffer(self._turn)
        self._fault: Forfeit | None = None
        self._ended_cleanly = True
        self._has_raised = self._has_finished_a_game = False
        self._has_exited_between_games = False
        self._slow_game_overs = 0
        self._peak_bytes = 0
        self.seconds: list[float] = []

    @abstractmethod
    def _start_process(self) -> Process:
        """Return a new process that has confined itself. Use `_await_boot`."""

    @abstractmethod
    def _load(self, process: Process) -> None:
        """Let the player's code start up, within `startup_seconds`."""

    @abstractmethod
    def _begin_request(self, seed: int, seat: int) -> bytes: ...

    @abstractmethod
    def _move_request(self, news: Any, time_left: float | None) -> bytes: ...

    @abstractmethod
    def _end_request(self, news: Any) -> bytes: ...

    def _is_clean_end(self, answer: str) -> bool:
        return True

    @abstractmethod
    def _is_reusable(self) -> bool:
        """Say whether the process can begin another game. It may raise `Forfeit` too."""

    def _note(self, values: Note) -> None:
        """Record these with the move that the player is choosing."""
        if self._is_playing:
            self._notebook.add(len(self.seconds), values)

    def _collect_garbage(self) -> None:
        """Have the process free what it can."""

    def _allowance(self) -> Usage:
        return leftover_allowance(self._limits.memory_mb)

    @property
    def resident_bytes(self) -> int:
        return max(self._peak_bytes, self._process.resident_bytes if self._process else 0)

    def begin(self, seed: int, seat: int = 0, bank: TimeBank | None = None) -> None:
        self.seconds, self.wall_seconds, self._fault, self._bank = [], 0.0, None, bank
        self._is_playing, self.timeout_seconds = False, 0.0
        self._notebook.clear()
        self.notes, self._retried = self._notebook.notes, ()
        if self._process and not self._process.closed and self._begins_again(seed, seat):
            return
        self.close()
        self._peak_bytes, self._has_finished_a_game = self.resident_bytes, False
        self._process = self._start_process()
        self._process.on_wait = self._inspect_opponents
        try:
            self._load_and_construct(self._process, seed, seat)
        except Forfeit as fault:
            raise self._explained(fault) from None

    def _begins_again(self, seed: int, seat: int) -> bool:
        """Try to begin in the process that is there.

        What earlier games left may be the cause of a failure. The strategy has seen nothing of
        this game yet, so a second try gives it no advantage.
        """
        assert self._process
        if not self._process.is_alive():
            self._has_exited_between_games = True
            return False
        if self._has_worked_ahead():
            return False
        self._process.resume()
        try:
            self._construct(seed, seat)
        except Forfeit as fault:
            self._has_exited_between_games |= fault.termination == Termination.CRASH
            self.take_output()
            if self._bank:
                self._bank.refill()
            return False
        return True

    def _load_and_construct(self, process: Process, seed: int, seat: int) -> None:
        try:
            self._load(process)
        except Forfeit:
            self.close()
            raise
        self._charged_until = process.total_spent
        self._recycler = Recycler(process, self._allowance())
        self._construct(seed, seat)

    def _has_worked_ahead(self) -> bool:
        """Say whether the process has used more than 5% of a time bank since its last move.

        If so, it is restarted, since charging that much would let one game decide the next. Less is
        charged to the next game's bank, or a bot could think for free after its last move.
        """
        if not self._bank:
            return False
        assert self._process
        used = self._process.total_spent + self._process.uncharged_seconds()
        return used - self._charged_until > _MAX_CARRIED_SHARE * self._bank.left

    def _await_boot(self, process: Process, request: bytes) -> None:
        try:
            process.ask(request, _BOOT_SECONDS)
        except Forfeit as fault:
            # None of the strategy's code has run, so this is not its fault.
            last_line = one_line(self._printed.take().strip().rpartition("\n")[2])
            raise ArenaError(
                f"A process for a strategy {fault} before it was ready. {last_line}"
            ) from None

    def _construct(self, seed: int, seat: int) -> None:
        process, bank, limit = self._process, self._bank, self._limits.startup_seconds
        assert process
        process.idle_seconds, self._ended_cleanly, self._has_raised = 0.0, False, False
        request = self._begin_request(seed, seat)
        if bank:
            bank.charge(process.total_spent - self._charged_until)
            bank.charge(self._ask_on_the_clock(request, min(limit, bank.left))[1])
        else:
            process.ask(request, limit)
        self._is_playing, process.excused_seconds = True, 0.0

    def _ask_on_the_clock(self, request: bytes, limit: float) -> tuple[str, float]:
        """Return the answer, and the time to charge to the bank, which includes sleeping."""
        assert self._process and self._bank
        try:
            result = self._process.ask_charging_idle(request, limit)
        except Forfeit as fault:
            raise self._bank.overrun(limit) if fault.cause is Cause.OVERTIME else fault from None
        self._charged_until = self._process.total_spent
        return result

    def choose_move(self, news: Any) -> str:
        process, bank = self._process, self._bank
        assert process
        limit = bank.start_move() if bank else self._limits.move_seconds
        if self._fault:
            raise self._explained(self._fault)
        try:
            if bank:
                move, seconds = self._ask_on_the_clock(self._move_request(news, bank.left), limit)
                bank.end_move(seconds)
            else:
                move = process.ask(self._move_request(news, None), limit)
        except Forfeit as fault:
            self._has_raised = fault.termination == Termination.ERROR
            if fault.termination == Termination.TIMEOUT:
                self.timeout_seconds = process.wall_seconds
            raise self._explained(fault) from None
        finally:
            self.seconds.append(process.spent)
            self.wall_seconds += process.wall_seconds
        return move

    def game_over(self, news: Any) -> None:
        process, limit = self._process, self._limits.game_over_seconds
        self._is_playing = False
        self.waited_seconds = self._waited(process) if process else 0.0
        if not process or process.closed or self._slow_game_overs >= _MAX_SLOW_GAME_OVERS:
            return
        idle_before, timed_out, request = process.idle_seconds, False, self._end_request(news)
        try:  # Waiting for the answer keeps a fault of this game from landing in the next.
            answer = process.ask(request, limit)
            self._ended_cleanly = self._is_clean_end(answer)
        except Forfeit as fault:
            timed_out = fault.termination == Termination.TIMEOUT
            raise self._explained(fault) from None
        finally:
            is_slow = timed_out or process.idle_seconds - idle_before > max(limit, 1)
            self._slow_game_overs = self._slow_game_overs + 1 if is_slow else 0

    def _waited(self, process: Process) -> float:
        """Return how long this game's moves were kept from running by other work."""
        not_running = self.wall_seconds + process.excused_seconds - sum(self.seconds)
        not_running -= _HAND_OVER_SECONDS * len(self.seconds)
        return process.queue.waited(not_running, process.excused_seconds)

    def clean_up(self) -> list[Notice]:
        notices = [SLOW_GAME_OVER] if self._slow_game_overs >= _MAX_SLOW_GAME_OVERS else []
        self.idle_seconds = self._process.idle_seconds if self._process else 0.0
        if not self._process or self._process.closed:
            return notices
        try:
            leak = self._recycler.leak(self._collect_garbage) if self._is_reusable() else None
        except Forfeit:  # The game is over, so a new process is all that it costs.
            leak = None
        if leak is None:
            self.close()
            return notices
        self.leftovers = self._process.leftovers
        # An error in a process that used to work may come from what it kept, and would recur.
        if leak or self._recycler.is_old() or (self._has_raised and self._has_finished_a_game):
            self.close()
        self._has_finished_a_game = bool(self.seconds) and not self._has_raised
        return [*notices, Notice.leaks(leak)] if leak else notices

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

    def take_output(self) -> list[Printed]:
        if self._process and not self._process.closed:
            self._process.drain()
        return self._printed.take_by_turn()

    def pause(self) -> None:
        if self._process:
            self._process.pause()

    def close(self) -> None:
        if self._process:
            self._process.close()
