"""A game whose best `params` are known, as a plugin, with its strategy.

Each archer says where it aims, and loses Elo with the square of its distance from a hidden target.
Then chance picks the winner by those ratings.
"""

from random import Random
from typing import Any

import arena
from arena.game import Game, IllegalMove, Picture, State, Termination

TARGET = 0.25, 62.0
RANGES = {"angle": (0.0, 1.0), "pull": (0.0, 100.0)}
_ELO_FOR_A_WHOLE_RANGE = 2000


def elo(angle: float, pull: float) -> float:
    """Return the rating of a setting, which is 0 for the best."""
    return -_ELO_FOR_A_WHOLE_RANGE * ((angle - TARGET[0]) ** 2 + ((pull - TARGET[1]) / 100) ** 2)


class Archer:
    """Its defaults are about 150 Elo from the best."""

    def __init__(self, angle: float = 0.5, pull: float = 50.0) -> None:
        self._aim = f"{angle} {pull}"

    def choose_move(self, view: Any) -> str:
        return self._aim


class Archery(Game):
    def start(self, rng: Random) -> State:
        return _Contest(rng.getrandbits(48))

    def restore(self, setup: Any) -> State:
        return _Contest(setup)


class _Contest(State):
    setup = to_move = 0
    scores = (0, 0)
    termination: Termination | None = None

    def __init__(self, seed: int) -> None:
        self.setup = seed
        self._aims: list[tuple[float, float]] = []

    def news_for(self, seat: int) -> Any:
        return {"legal_moves": [] if self.termination else ["0.5 50.0"]}

    def apply(self, move: str) -> str:
        try:
            angle, pull = map(float, move.split())
        except ValueError:
            raise IllegalMove(f"{move!r} is not two numbers") from None
        self._aims.append((angle, pull))
        self.to_move = 1
        if len(self._aims) == 2:
            lead = elo(*self._aims[0]) - elo(*self._aims[1])
            # The aims are in the seed, so shared deals do not make the search easier.
            first_wins = Random(f"{self.setup} {self._aims}").random() < 1 / (
                1 + 10 ** (-lead / 400)
            )
            self.scores, self.termination = (first_wins + 0, 1 - first_wins), Termination.FINISHED
        return move

    def picture(self, seat: int | None) -> Picture:
        return Picture(caption="shoots")


@arena.hookimpl
def arena_game_names() -> list[str]:
    return ["archery"]


@arena.hookimpl
def arena_game(name: str) -> Game | None:
    return Archery() if name == "archery" else None
