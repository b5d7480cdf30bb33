"""The strategy's end of the game: news in, views out."""

from typing import Any

from arena.frogfinder.moves import MOVES, SPELLINGS, Move, Square, as_square, board
from arena.frogfinder.rules import Rules
from arena.frogfinder.view import Knowledge, View
from arena.game import IllegalMove, not_a_move


class Observer:
    """Keeps what one seat has been told. `plugin.Table.news_for` writes the news."""

    _known: Knowledge
    _open: dict[Square, object]

    def observe(self, news: Any) -> View:
        opening, played, scores = news
        if opening:
            settings, seat, names = opening
            rules, frogs = Rules(**settings), frozenset(map(Square.parse, names))
            self._known = (rules, seat, frogs, [])
            self._open = dict(board(rules.size))
            for frog in frogs:
                del self._open[frog]
        known, open_squares = self._known, self._open
        for spelling, result in played:
            move = MOVES[spelling]
            known[3].append((move, result))
            if result != "miss":
                open_squares.pop(move[1], None)
        return View(known, tuple(open_squares), scores)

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
        if move.square not in board(self._known[0].size):
            raise IllegalMove(f"{move}: the square is off the board")
        return str(move)
