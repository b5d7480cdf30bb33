"""OpenSpiel's chess in the notations of engines and of PGN. Only `Position` imports OpenSpiel."""

from collections.abc import Mapping
from typing import Any

CHESS = "openspiel:chess"
BLACK, WHITE = 0, 1
"""The seats."""


def other_game(name: str, rules: Mapping[str, Any]) -> str:
    """Name the game if it is not standard chess, or else return `""`."""
    if name.partition("(")[0] != CHESS:
        return name
    return "Chess960" if rules.get("chess960") else ""


class Position:
    """Follows a game from its start."""

    def __init__(self) -> None:
        import pyspiel

        self._state = pyspiel.load_game("chess").new_initial_state()
        self._to_move = pyspiel.chess.action_to_move
        self.uci_moves: list[str] = []
        """The moves so far, such as `e2e4`, `e1g1` and `a7a8q`."""

    def play(self, action: int) -> None:
        self.uci_moves.append(self._to_move(action, self._state.board()).to_lan())
        self._state.apply_action(action)

    def follow(self, news: Any) -> None:
        """Play the moves that a seat is told of."""
        _, actions = news
        for action in actions:
            self.play(action)

    def action_of(self, uci_move: str) -> int | None:
        """Find a legal move. OpenSpiel's own parser prints and raises if it gets an illegal one."""
        board, legal = self._state.board(), self._state.legal_actions()
        return next((a for a in legal if self._to_move(a, board).to_lan() == uci_move), None)

    def san(self, action: int) -> str:
        """Spell a legal move as PGN does."""
        return str(self._state.action_to_string(action))
