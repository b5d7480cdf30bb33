"""The strategy's end of the game: news in, views out."""

from bisect import bisect_left
from functools import cache
from typing import Any

from arena.frogfinder.description import Description
from arena.frogfinder.moves import MOVES, SHOTS, SPELLINGS, Move, Played, Square, as_square, board
from arena.frogfinder.rules import Rules
from arena.frogfinder.view import Knowledge, View
from arena.game import IllegalMove, not_a_move

# Integers in the squares' own order, because they are quicker to search.
_RANKS = {square: rank for rank, square in enumerate(SHOTS)}
_MOVES_AND_RANKS = {spelling: (move, _RANKS[move.square]) for spelling, move in MOVES.items()}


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
