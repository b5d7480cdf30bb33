"""The time bank: one seat's time for a whole game."""

from collections.abc import Iterator
from contextlib import contextmanager

from arena.game import Termination
from arena.referee.conditions import Limits
from arena.referee.seat import Cause, Forfeit


class TimeBank:
    """The referee makes one for each seat and game. The seat measures the time, and reports it."""

    def __init__(self, limits: Limits) -> None:
        assert limits.game_seconds
        self._limits = limits
        self._full = limits.game_seconds
        self.left = self._full
        self.history: list[float] = []
        """What was left at the start of each of the seat's turns."""

    def refill(self) -> None:
        self.left = self._full

    def start_move(self) -> float:
        """Return the time that this move may use."""
        self.history.append(self.left)
        return self._limits.move_limit(self.left)

    def end_move(self, seconds: float) -> None:
        self.charge(seconds - self._limits.increment_seconds)

    @contextmanager
    def same_move(self) -> Iterator[None]:
        """Count what is started and ended within this as a further try of the last move."""
        turns = len(self.history)
        self.charge(self._limits.increment_seconds)
        try:
            yield
        finally:
            del self.history[turns:]

    def charge(self, seconds: float) -> None:
        # Rounded, so that the store can hold exactly what the player was told in a few digits.
        self.left = round(self.left - seconds, 6)

    def overrun(self, limit: float) -> Forfeit:
        """Return the forfeit for a step that took longer than `limit`.

        The time that was left is not in it, since that differs from run to run.
        """
        reason = f"ran out of its time bank of {self._full:g} s"
        if limit < self.left:
            reason = f"used more than its {limit:g} s"
        return Forfeit(Termination.TIMEOUT, reason, cause=Cause.OVERTIME)


def new_bank(limits: Limits) -> TimeBank | None:
    return TimeBank(limits) if limits.game_seconds else None
