"""Repeating in the worker what a game's code did in a strategy's process."""

import marshal
from typing import Any

from arena.game import Game
from arena.referee.loop import Fault
from arena.referee.observer import import_object


def repeat_observation(game: Game, fault: Fault, marshaled: bool) -> None:
    """Raise if the game fails a strategy that does nothing but return a legal move."""
    state, observer = game.restore(fault.setup), import_object(game.observer)()

    def observe() -> Any:
        news = state.news_for(fault.seat)
        if marshaled:
            _check_plain(news)
        return observer.observe(news)

    for move in fault.moves:
        if state.to_move == fault.seat:
            observe()
        state.apply(move)
    legal = [observer.spell(move) for move in observe().legal_moves]
    if not all(isinstance(move, str) for move in legal):
        raise TypeError("its observer's spell must return text")
    if fault.rejected_move in legal:
        raise ValueError(f"it refused {fault.rejected_move!r}, which is in the view's legal_moves")


def _check_plain(news: Any) -> None:
    """Refuse news that reaches a strategy's process changed: NumPy's numbers arrive as bytes."""
    if isinstance(news, dict | list | tuple):
        for item in [*news, *news.values()] if isinstance(news, dict) else news:
            _check_plain(item)
    elif isinstance(marshal.loads(marshal.dumps(news)), bytes) and not isinstance(news, bytes):
        raise TypeError(f"its news must be plain data, not of type {type(news).__name__}")
