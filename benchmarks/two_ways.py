"""Two games, each as a `SimpleGame` and in the full protocol, with the same rules and views.

Their moves cost almost nothing, so they show the adapter's overhead at its worst.
"""

from collections.abc import Sequence
from random import Random
from typing import Any

from arena.game import Game, IllegalMove, Picture, SimpleGame, State, Termination

_LINES = (0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)


class SimpleTicTacToe(SimpleGame):
    perfect_information = True

    def __init__(self, rng: Random) -> None:
        self.board: list[int | None] = [None] * 9
        self.winner: int | None = None

    def legal_moves(self) -> list[int]:
        return _free(self.board) if self.winner is None else []

    def play(self, move: int) -> None:
        self.board[move] = self.to_move
        if _has_line(self.board, self.to_move):
            self.winner = self.to_move
        self.to_move = 1 - self.to_move

    def scores(self) -> Sequence[float]:
        return int(self.winner == 0), int(self.winner == 1)


class FullTicTacToe(Game):
    def start(self, rng: Random) -> State:
        return _Grid()

    def restore(self, setup: Any) -> State:
        return _Grid()


class _Grid(State):
    setup = None
    to_move = 0
    scores = (0, 0)
    termination: Termination | None = None

    def __init__(self) -> None:
        self.board: list[int | None] = [None] * 9
        self.winner: int | None = None

    def legal_moves(self) -> list[int]:
        return _free(self.board) if self.winner is None else []

    def news_for(self, seat: int) -> Any:
        shown = {"board": self.board, "winner": self.winner, "to_move": self.to_move}
        return {**shown, "seat": seat, "legal_moves": self.legal_moves()}

    def apply(self, move: str) -> str:
        if move not in map(str, self.legal_moves()):
            raise IllegalMove(f"{move!r} is not a free square")
        self.board[int(move)] = self.to_move
        if _has_line(self.board, self.to_move):
            self.winner, self.scores = self.to_move, (1 - self.to_move, self.to_move)
        if self.winner is not None or None not in self.board:
            self.termination = Termination.FINISHED
        self.to_move = 1 - self.to_move
        return move

    def picture(self, seat: int | None) -> Picture:
        return Picture(text=str(self.board))


def _free(board: Sequence[int | None]) -> list[int]:
    return [square for square in range(9) if board[square] is None]


def _has_line(board: Sequence[int | None], seat: int) -> bool:
    return any(all(board[square] == seat for square in line) for line in _LINES)


class SimplePig(SimpleGame):
    perfect_information = True

    def __init__(self, rng: Random) -> None:
        self.rng, self.totals, self.stake = rng, [0, 0], 0

    def legal_moves(self) -> list[str]:
        return ["roll", "hold"] if max(self.totals) < 50 else []

    def play(self, move: str) -> None:
        _play_pig(self, move)

    def scores(self) -> Sequence[float]:
        return self.totals


class FullPig(Game):
    def start(self, rng: Random) -> State:
        return _Race(rng.getrandbits(53))

    def restore(self, setup: Any) -> State:
        return _Race(setup)


class _Race(State):
    setup = 0
    to_move = 0
    termination: Termination | None = None

    def __init__(self, seed: int) -> None:
        self.setup, self.rng, self.totals, self.stake = seed, Random(seed), [0, 0], 0

    @property
    def scores(self) -> Sequence[float]:
        return self.totals

    def legal_moves(self) -> list[str]:
        return ["roll", "hold"] if max(self.totals) < 50 else []

    def news_for(self, seat: int) -> Any:
        shown = {"totals": self.totals, "stake": self.stake, "to_move": self.to_move}
        return {**shown, "seat": seat, "legal_moves": self.legal_moves()}

    def apply(self, move: str) -> str:
        if move not in self.legal_moves():
            raise IllegalMove(f"{move!r} is neither roll nor hold")
        _play_pig(self, move)
        if max(self.totals) >= 50:
            self.termination = Termination.FINISHED
        return move

    def picture(self, seat: int | None) -> Picture:
        return Picture(text=str(self.totals))


def _play_pig(game: SimplePig | _Race, move: str) -> None:
    if move == "hold":
        game.totals[game.to_move] += game.stake
    elif (roll := game.rng.randint(1, 6)) > 1:
        game.stake += roll
        return
    game.stake, game.to_move = 0, 1 - game.to_move
