"""The classes that a game is written with: `SimpleGame`, or `Game` and `State` for full control."""

from arena.game.protocol import ORDINALS as ORDINALS
from arena.game.protocol import Cell, Game, IllegalMove, Observer, Picture, State, Termination
from arena.game.simple.base import SimpleGame
from arena.game.simultaneous import Simultaneous, SimultaneousState
from arena.game.views import PlainObserver, PlainView, not_a_move

__all__ = [
    "Cell",
    "Game",
    "IllegalMove",
    "Observer",
    "Picture",
    "PlainObserver",
    "PlainView",
    "SimpleGame",
    "Simultaneous",
    "SimultaneousState",
    "State",
    "Termination",
    "not_a_move",
]
