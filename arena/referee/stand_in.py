"""The random player that finishes a game in place of one who has forfeited."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import Any

from arena.game import Game, IllegalMove, Observer
from arena.referee.bank import TimeBank
from arena.referee.observer import import_object
from arena.referee.seat import Seat


def has_stand_ins(seats: int, rank_by: str) -> bool:
    """Say whether a game goes on after a forfeit.

    Ending it would cut the others' scores short, or leave their order undecided. Only between two
    seats that play for the win is there nothing left to decide.
    """
    return seats > 2 or rank_by == "score"


class StandIn(Seat):
    """Makes random legal moves, in the referee's process."""

    def __init__(self, game: Game) -> None:
        self._observer: Observer = import_object(game.observer)()
        self._unanswered_view: Any = None
        self.seconds: list[float] = []

    def begin(self, seed: int, seat: int = 0, bank: TimeBank | None = None) -> None:
        self._rng = Random(seed)

    def catch_up(self, told: Sequence[Any]) -> None:
        for news in told:
            self._observer.observe(news)

    def take_over(self, told: Iterable[Any]) -> None:
        """Observe all that the seat was told, up to the turn that the offender did not answer."""
        for news in told:
            self._unanswered_view = self._observer.observe(news)

    def choose_move(self, news: Any) -> str:
        # An observer must see a turn's news only once.
        view, self._unanswered_view = self._unanswered_view, None
        view = self._observer.observe(news) if view is None else view
        return self._observer.spell(self._rng.choice(list(view.legal_moves)))

    def retry_move(self, error: IllegalMove) -> str:
        raise ValueError(f"it refused a move that is in the view's legal_moves: {error}")

    def game_over(self, news: Any) -> None:
        """A stand-in has no use for the result."""
