"""Frog Finder, a two-player Minesweeper. docs/reference/rules.md has the rules."""

from arena.frogfinder.moves import Action, Color, Event, Move, Outcome, Square, guess, shoot
from arena.frogfinder.rules import Rules
from arena.frogfinder.state import State, position
from arena.frogfinder.view import View
from arena.game import IllegalMove

__all__ = [
    "Action",
    "Color",
    "Event",
    "IllegalMove",
    "Move",
    "Outcome",
    "Rules",
    "Square",
    "State",
    "View",
    "guess",
    "position",
    "shoot",
]
