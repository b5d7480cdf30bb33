"""A seat for a person, who types moves."""

from typing import Any, Protocol

from arena.game import Game, IllegalMove
from arena.referee.bank import TimeBank
from arena.referee.observer import import_object
from arena.referee.seat import Seat


class PersonLeft(Exception):
    """The person quit, or the input ended."""


class Display(Protocol):
    def show_position(self) -> None: ...

    def say(self, text: str, style: str = "") -> None: ...


class PersonSeat(Seat):
    """A person has no clock, and is asked again after an illegal move."""

    def __init__(self, game: Game, display: Display) -> None:
        self._game = game
        self._display = display
        self.seconds: list[float] = []

    def begin(self, seed: int, seat: int = 0, bank: TimeBank | None = None) -> None:
        self._observer = import_object(self._game.observer)()

    def choose_move(self, news: Any) -> str:
        self._display.show_position()
        view = self._observer.observe(news)
        if not self._game.move_help:
            moves = [self._observer.spell(move) for move in view.legal_moves]
            if names := getattr(view, "move_names", ()):
                moves = [f"{move} ({name})" for move, name in zip(moves, names, strict=True)]
            self._display.say(f"Moves: {', '.join(moves)}")
        return _read_move()

    def retry_move(self, error: IllegalMove) -> str:
        self._display.say(f"{error}.", "yellow")
        return _read_move()

    def game_over(self, news: Any) -> None:
        """The caller shows the final position, which has what was hidden."""


def _read_move() -> str:
    try:
        typed = input("Your move: ").strip()
    except EOFError:
        raise PersonLeft from None
    if typed.lower() in ("quit", "exit", "q"):
        raise PersonLeft
    return typed
