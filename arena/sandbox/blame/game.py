"""Repeating what a game's code did in a strategy's process, with no strategy involved."""

import marshal
from typing import Any

from arena.game import Game
from arena.referee.loop import Fault
from arena.referee.observer import import_object
from arena.referee.replay import news_so_far
from arena.referee.seat import Seat


def repeat_here(game: Game, fault: Fault, marshaled: bool) -> None:
    """Raise if the game fails a strategy that does nothing but return a legal move."""
    observer = import_object(game.observer)()
    for news, is_turn in news_so_far(game, fault.setup, fault.moves, fault.seat):
        if marshaled:
            _check_plain(news)
        view, is_to_move = observer.observe(news), is_turn
    legal = [observer.spell(move) for move in view.legal_moves]
    if is_to_move and not legal:
        raise ValueError("the seat to move has no legal_moves, and the game is not over")
    if not all(isinstance(move, str) for move in legal):
        raise TypeError("its observer's spell must return text")
    if fault.rejected_move in legal:
        raise ValueError(f"it refused {fault.rejected_move!r}, which is in the view's legal_moves")


def repeat_in(seat: Seat, game: Game, fault: Fault) -> None:
    """Tell another seat, which has begun, what the seat at fault was told."""
    for news, is_turn in news_so_far(game, fault.setup, fault.moves, fault.seat):
        if is_turn:
            seat.choose_move(news)
        else:
            seat.game_over(news)


def _check_plain(news: Any) -> None:
    """Refuse news that reaches a strategy's process changed: NumPy's numbers arrive as bytes."""
    if isinstance(news, dict | list | tuple):
        for item in [*news, *news.values()] if isinstance(news, dict) else news:
            _check_plain(item)
    elif not isinstance(news, bytes | bytearray) and _arrives_as_bytes(news):
        raise TypeError(f"its news must be plain data, not of type {type(news).__name__}")


def _arrives_as_bytes(value: Any) -> bool:
    return isinstance(marshal.loads(marshal.dumps(value)), bytes)
