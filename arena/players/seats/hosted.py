"""What the pool needs of a seat that runs a player's code."""

from abc import abstractmethod
from collections.abc import Sequence

from arena.players.seats.notices import Notice
from arena.referee.seat import Seat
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

    @property
    def resident_bytes(self) -> int:
        """The most memory that the seat's process has been seen to hold."""
        return 0

    @abstractmethod
    def take_output(self) -> list[Printed]:
        """Return what the player has printed since the last call."""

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
