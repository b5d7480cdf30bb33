"""What the referee needs of a player, and how a player forfeits."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Protocol

from arena.game import IllegalMove, Termination
from arena.referee.notes import Note

if TYPE_CHECKING:
    from arena.referee.bank import TimeBank


class Cause(Enum):
    """The causes of a forfeit that some caller treats specially."""

    OTHER_GAME = auto()
    UNKNOWN_PARAM = auto()
    REFUSED = auto()
    """By the sandbox."""
    MALFORMED_REPLY = auto()
    OVERTIME = auto()
    """It went over the limit that it was given, and not over the wall clock."""
    KILLED = auto()
    """By a signal that the strategy cannot have sent."""
    NO_DISK_SPACE = auto()
    FILE_TOO_LARGE = auto()
    NO_DESCRIPTOR = auto()
    NO_MEMORY = auto()
    NO_THREAD = auto()


class Forfeit(Exception):
    """A failure in a player's seat. `arena.sandbox.blame` decides whether it is the player's fault.

    `reason` completes a sentence that starts with the player's name.
    """

    def __init__(
        self, termination: Termination, reason: str, traceback: str = "", cause: Cause | None = None
    ) -> None:
        super().__init__(termination, reason, traceback, cause)
        self.termination = termination
        self.reason = reason
        self.traceback = traceback
        self.cause = cause

    def __str__(self) -> str:
        return self.reason

    @classmethod
    def illegal(cls, error: IllegalMove) -> "Forfeit":
        return cls(Termination.ILLEGAL_MOVE, f"made an illegal move: {error}")

    @classmethod
    def overtime(cls, seconds: float) -> "Forfeit":
        reason = f"used more than its {seconds:g} s of processor time"
        return cls(Termination.TIMEOUT, reason, cause=Cause.OVERTIME)

    @classmethod
    def malformed(cls) -> "Forfeit":
        return cls(Termination.ILLEGAL_MOVE, "sent a malformed reply", cause=Cause.MALFORMED_REPLY)


class Seat(Protocol):
    """A player, wherever it runs. Any method raises `Forfeit` for the player's faults."""

    seconds: list[float]
    """The processor time of each move in this game, also of one that failed."""
    timeout_seconds: float = 0.0
    """If the last of those moves timed out, how long it took with any sleeping and blocking."""
    wall_seconds: float = 0.0
    """The wall time of those moves together."""
    waited_seconds: float = 0.0
    """How long those moves waited for a processor. It is set when the game is over."""
    notes: Mapping[int, Note] = MappingProxyType({})
    """What the player has noted in this game, by the move's index in `seconds`."""

    @abstractmethod
    def begin(self, seed: int, seat: int = 0, bank: "TimeBank | None" = None) -> None:
        """Get ready to play a new game in this seat, as by constructing the strategy.

        A seat that keeps no clock ignores the bank.
        """

    def catch_up(self, told: Sequence[Any]) -> None:
        """Have the observer take in the news of the turns that the opening played for the seat.

        A person's game has no opening, so that seat needs none of this.
        """
        return

    @abstractmethod
    def choose_move(self, news: Any) -> str: ...

    def retry_move(self, error: IllegalMove) -> str:
        """Return a move in place of an illegal one, or forfeit if no try is left."""
        raise Forfeit.illegal(error)

    @abstractmethod
    def game_over(self, news: Any) -> None: ...
