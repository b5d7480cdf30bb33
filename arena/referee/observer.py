"""A game's observer, which is named by import path so that a strategy's process needs no plugin."""

from collections.abc import Sequence
from functools import reduce
from importlib import import_module
from typing import Any

from arena.game import Game


def import_object(path: str) -> Any:
    """Return what `module:name` refers to."""
    module, _, name = path.partition(":")
    return reduce(getattr, filter(None, name.split(".")), import_module(module))


def rerun_observer(game: Game, setup: Any, moves: Sequence[str], seat: int) -> None:
    """Raise here if it was the game's own observer that raised in the strategy's process.

    The strategy must not be blamed for that error, and its own report cannot be trusted.
    """
    state, observer = game.restore(setup), import_object(game.observer)()
    for move in moves:
        if state.to_move == seat:
            observer.observe(state.news_for(seat))
        state.apply(move)
    observer.observe(state.news_for(seat))
