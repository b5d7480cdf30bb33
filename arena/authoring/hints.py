"""Hints in `arena play`: what a strategy would do in the person's seat, knowing only as much."""

from collections.abc import Sequence
from typing import Any

from arena.players.seats.hosted import HostedSeat
from arena.referee.bank import new_bank
from arena.referee.conditions import Limits
from arena.referee.seat import Forfeit
from arena.text import one_line


class Adviser:
    """It starts at the first hint, and each time catches up with the turns that it has missed."""

    def __init__(self, name: str, hosted: HostedSeat, seat: int, seed: int, limits: Limits) -> None:
        self._name, self._hosted, self._seat, self._seed = name, hosted, seat, seed
        self._bank = new_bank(limits)
        self._turns_seen = 0
        self._hint = ""

    def hint(self, told: Sequence[Any]) -> str:
        """`told` has the person's news on each turn so far."""
        try:
            if not self._turns_seen:
                self._hosted.begin(self._seed, self._seat, self._bank)
            for news in told[self._turns_seen :]:
                if self._bank:
                    self._bank.refill()
                self._hint = f"{self._name} would play: {one_line(self._hosted.choose_move(news))}"
                self._turns_seen += 1
        except Forfeit as fault:
            self._hosted.close()
            self._turns_seen = 0
            return f"There is no hint, because {self._name} {one_line(fault.reason)}"
        return self._hint
