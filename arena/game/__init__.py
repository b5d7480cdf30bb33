"""What any game gives the referee. docs/add-a-game.md shows a whole example."""

from arena.game.protocol import ORDINALS as ORDINALS
from arena.game.protocol import Cell, Game, IllegalMove, Observer, Picture, State, Termination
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
    "Simultaneous",
    "SimultaneousState",
    "State",
    "Termination",
    "not_a_move",
]
