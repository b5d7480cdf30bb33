"""How long a tournament's check may take: a share of the run, or a few seconds a player."""

import time
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

_SHARE_OF_THE_RUN = 0.16  # Less than a fifth, since starting and ending take time too.
_SECONDS_A_PLAYER = 2.5
_SECONDS_FOR_THE_SEATS = 12.0  # Many a forfeit happens in one seat only.
# Further games get only these shares. The rest is for the steps after the trials.
_SHARE_OF_THE_SECONDS, _SHARE_OF_THE_GAMES = 0.5, 0.35
_SECONDS_A_STEP = 3.0  # Enough for quick players, also on a busy machine.


class Allowance(NamedTuple):
    """What one player's trial may take: these seconds, or the time of this many of its games.

    A run takes as long as its players think, so no trial needs to know the others' speed.
    """

    seconds: float = inf
    games: float = 0.0

    @classmethod
    def of(cls, games_in_the_run: float, at_once: int) -> "Allowance":
        return cls(_SECONDS_A_PLAYER * at_once, _SHARE_OF_THE_RUN * games_in_the_run)

    def has_room_for_a_seat(self, spent_seconds: float, seconds_a_game: float) -> bool:
        """Say whether the trial may play a game in a seat that the player has not had."""
        allowed = max(self.seconds, self.games * seconds_a_game, _SECONDS_FOR_THE_SEATS)
        return spent_seconds + seconds_a_game <= allowed

    def has_room_for(self, games: int, spent_seconds: float, seconds_a_game: float) -> bool:
        by_games = _SHARE_OF_THE_GAMES * self.games * seconds_a_game
        allowed = max(_SHARE_OF_THE_SECONDS * self.seconds, by_games)
        return spent_seconds + games * seconds_a_game <= allowed


@dataclass(frozen=True)
class Budget:
    """The time of the whole check. The steps after the trials share what those have left."""

    players: int
    started: float = field(default_factory=time.monotonic)

    def for_step(self, run_seconds: float, share: float) -> float:
        """Return the seconds for a step that may take this share of the time that is left."""
        whole = max(_SHARE_OF_THE_RUN * run_seconds, _SECONDS_A_PLAYER * self.players)
        return max(share * (self.started + whole - time.monotonic()), _SECONDS_A_STEP)
