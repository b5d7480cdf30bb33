"""The iterated prisoner's dilemma. docs/reference/dilemma.md has the rules.

This package is also the model for a game of your own:

    rules.py    the settings
    view.py     what a strategy sees; it runs in the strategy's process
    match.py    a game in progress; it runs in the referee's
    plugin.py   the hooks that offer the game to Arena
"""

from arena.dilemma.rules import Rules
from arena.dilemma.view import View

__all__ = ["Rules", "View"]
