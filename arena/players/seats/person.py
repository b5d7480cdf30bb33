"""A seat for a person, who types moves and a few commands."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from arena.game import Game, IllegalMove, Termination
from arena.referee.bank import TimeBank
from arena.referee.observer import import_object
from arena.referee.seat import Forfeit, Seat

_COMMANDS = (
    "hint shows what a strategy would play in your place. save keeps the game for arena replay, "
    "once it ends. quit leaves it."
)


class PersonLeft(Exception):
    """The person quit, or the input ended."""


class Display(Protocol):
    def show_position(self) -> None: ...

    def say(self, text: str, style: str = "") -> None: ...


class PersonSeat(Seat):
    """A person has no clock, and is asked again after an illegal move."""

    def __init__(
        self, game: Game, display: Display, hint: Callable[[Sequence[Any]], str], saves: bool
    ) -> None:
        """`hint` is given the seat's news on each turn so far."""
        self._game = game
        self._display = display
        self._hint = hint
        self._told: list[Any] = []
        self.saves = saves
        """Whether the game is to be kept. Leaving then forfeits it, so that it has a result."""
        self.seconds: list[float] = []

    def begin(self, seed: int, seat: int = 0, bank: TimeBank | None = None) -> None:
        self._observer = import_object(self._game.observer)()

    def choose_move(self, news: Any) -> str:
        self._told.append(news)
        self._display.show_position()
        self._view = self._observer.observe(news)
        if not self._game.move_help:
            self._display.say(self._legal_moves())
        return self._read_move()

    def retry_move(self, error: IllegalMove) -> str:
        self._display.say(f"{error}.", "yellow")
        return self._read_move()

    def game_over(self, news: Any) -> None:
        """The caller shows the final position, which has what was hidden."""

    def _legal_moves(self) -> str:
        moves = [self._observer.spell(move) for move in self._view.legal_moves]
        if names := getattr(self._view, "move_names", ()):
            moves = [f"{move} ({name})" for move, name in zip(moves, names, strict=True)]
        return f"Moves: {', '.join(moves)}"

    def _read_move(self) -> str:
        while True:
            try:
                typed = input("Your move: ").strip()
            except EOFError:
                typed = "quit"
            word = typed.lower()
            if word in ("quit", "exit", "q"):
                if self.saves:
                    raise Forfeit(Termination.TIMEOUT, "left the game")
                raise PersonLeft
            if word not in ("help", "?", "hint", "save") or self._is_legal(typed):
                return typed
            self._display.say(self._obey(word))

    def _is_legal(self, typed: str) -> bool:
        """A game may have a move that is called like a command."""
        return typed in map(self._observer.spell, self._view.legal_moves)

    def _obey(self, command: str) -> str:
        if command == "hint":
            return self._hint(self._told)
        if command == "save":
            self.saves = True
            return "The game will be saved when it ends, or when you quit."
        return f"{self._game.move_help or self._legal_moves()}\n{_COMMANDS}"
