"""The strategy's end of the game: news in, and views out, also as plain data for a program."""

from bisect import bisect_left, insort
from dataclasses import asdict
from functools import cache
from typing import Any

from arena.frogfinder.moves import (
    MOVES,
    NAMES,
    SHOTS,
    SPELLINGS,
    Move,
    Played,
    Square,
    as_square,
    board,
)
from arena.frogfinder.rules import Rules
from arena.frogfinder.view import Knowledge, View
from arena.game import IllegalMove, not_a_move

# Integers in the squares' own order, because they are quicker to search.
_RANKS = {square: rank for rank, square in enumerate(SHOTS)}
_MOVES_AND_RANKS = {spelling: (move, _RANKS[move.square]) for spelling, move in MOVES.items()}


class Description:
    """Describes one seat's views in turn. Only the new moves are read, which is much quicker."""

    def __init__(self, view: View) -> None:
        self._rules = asdict(view.rules)
        self._frogs = view.my_frogs
        self._frog_names = _names(sorted(view.my_frogs))
        self._my_revealed: list[Square] = []
        self._enemy_revealed: list[Square] = []
        self._missed: list[Square] = []
        self._counts: dict[str, int] = {}
        self._history: list[str] = []
        self._open = list(view.open_squares)
        self._open_names = _names(self._open)
        self._shots = [f"shoot {name}" for name in self._open_names]
        self._guesses = [f"guess {name}" for name in self._open_names]

    def of(self, view: View) -> dict[str, Any]:
        for played in view._log[len(self._history) :]:
            self._add(played)
        rules = view.rules
        found = max(len(self._my_revealed), len(self._enemy_revealed))
        is_over = found == rules.frogs or len(self._history) >= rules.max_moves
        return {
            "rules": self._rules,
            "color": view.color.value,
            "my_frogs": self._frog_names,
            "my_revealed": _names(self._my_revealed),
            "enemy_revealed": _names(self._enemy_revealed),
            "missed": _names(self._missed),
            "frogs_to_find": rules.frogs - len(self._enemy_revealed),
            "counts": self._counts,
            "history": self._history,
            "open_squares": self._open_names,
            "legal_moves": [] if is_over else self._shots + self._guesses,
            "my_score": view.my_score,
            "opponent_score": view.opponent_score,
        }

    def _add(self, played: Played) -> None:
        move, result = played
        square, outcome = move.square, result
        if isinstance(result, int):
            self._counts[NAMES[square]], outcome = result, f"count {result}"
        elif result != "miss":
            insort(self._my_revealed if square in self._frogs else self._enemy_revealed, square)
        elif square not in self._missed:
            insort(self._missed, square)
        self._history.append(f"{SPELLINGS[move]} {outcome}")
        place = bisect_left(self._open, square)
        if result != "miss" and self._open[place : place + 1] == [square]:
            del self._open[place], self._open_names[place], self._shots[place], self._guesses[place]


def _names(squares: list[Square]) -> list[str]:
    return [NAMES[square] for square in squares]


class Observer:
    """Keeps what one seat has been told. `plugin.RefereeState.news_for` writes the news."""

    _known: Knowledge
    _log: list[Played]
    _open: list[Square]
    _ranks: list[int]
    _description: Description | None = None

    def observe(self, news: Any) -> View:
        opening, played, scores = news
        if opening:
            self._begin(*opening)
        log, open_squares, ranks = self._log, self._open, self._ranks
        for spelling, result in played:
            move, rank = _MOVES_AND_RANKS[spelling]
            log.append((move, result))
            place = bisect_left(ranks, rank)
            if ranks[place] == rank and result != "miss":
                del ranks[place], open_squares[place]
        return View(self._known, tuple(open_squares), scores)

    def _begin(self, settings: dict[str, int], seat: int, names: list[str]) -> None:
        self._rules, squares, ranks = _empty_board(**settings)
        frogs = frozenset([MOVES[f"shoot {name}"].square for name in names])
        self._log, self._open, self._ranks = [], list(squares), list(ranks)
        self._known = (self._rules, seat, frogs, self._log)
        for frog in frogs:
            place = bisect_left(self._ranks, _RANKS[frog])
            del self._ranks[place], self._open[place]

    def describe(self, view: View) -> dict[str, Any]:
        self._description = self._description or Description(view)
        return self._description.of(view)

    def spell(self, move: object) -> str:
        if not isinstance(move, Move):
            raise not_a_move(move, "shoot(square) or guess(square)")
        try:
            return SPELLINGS[move]
        except (KeyError, TypeError):
            pass  # It is off every board, or was put together by hand.
        try:
            move = Move(move.action, as_square(move.square))
        except (TypeError, ValueError) as error:
            raise IllegalMove(str(error)) from None
        if move.square not in board(self._rules.size):
            raise IllegalMove(f"{move}: the square is off the board")
        return str(move)


@cache
def _empty_board(**settings: int) -> tuple[Rules, tuple[Square, ...], tuple[int, ...]]:
    """Return the rules, the squares and their ranks, with a last rank that no search runs past."""
    rules = Rules(**settings)
    squares = tuple(board(rules.size))
    return rules, squares, (*(_RANKS[square] for square in squares), len(_RANKS))
