"""What the pool needs of a seat that runs a player's code."""

from abc import abstractmethod
from collections.abc import Sequence
from contextlib import nullcontext

from arena.game import IllegalMove
from arena.players.seats.notices import Notice
from arena.referee.bank import TimeBank
from arena.referee.conditions import Limits
from arena.referee.seat import Forfeit, Seat
from arena.sandbox.host.strategy import Retry
from arena.sandbox.limits import Usage
from arena.sandbox.output import BEFORE_PLAY, Printed


class HostedSeat(Seat):
    """A seat that is kept from game to game. The defaults suit one with no process of its own."""

    has_process = False

    opponents: Sequence["HostedSeat"] = ()
    """The seats to `inspect` while waiting for this one's answer."""

    idle_seconds: float = 0.0
    """How long the player has slept or blocked in this game."""
    leftovers: Usage = Usage()
    """What the ended games left in the seat's process."""
    _is_playing = False
    """Whether the player has been constructed, and not yet told that the game is over."""
    _limits: Limits
    _bank: TimeBank | None = None
    _retried: tuple[int, ...] = ()
    """The turn of each further try in this game."""

    @property
    def resident_bytes(self) -> int:
        """The most memory that the seat's process has been seen to hold."""
        return 0

    @abstractmethod
    def take_output(self) -> list[Printed]:
        """Return what the player has printed since the last call."""

    def retry_move(self, error: IllegalMove) -> str:
        """All tries share the move's time, or a bot could gain time with illegal moves."""
        turn, limit = len(self.seconds) - 1, self._limits.move_seconds
        if self._retried.count(turn) >= self._limits.retries:
            raise self._explained(Forfeit.illegal(error))
        self._retried += (turn,)
        spent = self.seconds.pop()
        try:
            with self._bank.same_move() if self._bank else nullcontext():
                move = self.choose_move(Retry(str(error), spent))
        finally:
            self.seconds[turn:] = [spent + sum(self.seconds[turn:])]
        if self.seconds[turn] > limit:
            raise Forfeit.overtime(limit)
        return move

    def _explained(self, fault: Forfeit) -> Forfeit:
        """Return a fault with whatever the seat can add for the player's author."""
        return fault

    def _turn(self) -> int | None:
        if self._is_playing:
            return len(self.seconds)
        return None if self.seconds else BEFORE_PLAY

    def clean_up(self) -> list[Notice]:
        """Free what the last game left behind, so that it cannot count against the next."""
        return []

    def inspect(self) -> None:
        """Check the limits during another seat's turn. A fault waits for the next move."""

    def pause(self) -> None:
        """Stop using the processor until the next `begin`."""

    def close(self) -> None:
        """End the seat's process. The next `begin` starts a new one."""
