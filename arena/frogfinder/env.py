"""Frog Finder as arrays, for learning a policy and then playing it.

Only `FrogFinderEnv` needs Gymnasium, and it is imported on first use. So a strategy can use the
rest wherever NumPy is.
"""

from collections.abc import Iterable
from math import tanh
from operator import index
from typing import TYPE_CHECKING, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from arena.frogfinder.moves import Action, Move, Square, guess, shoot
from arena.frogfinder.view import View

if TYPE_CHECKING:
    from arena.authoring.learning.frogfinder_env import FrogFinderEnv as FrogFinderEnv

__all__ = ["PLANES", "action_mask", "action_of", "decode", "encode"]

PLANES = (
    "open",
    "my_hidden",
    "my_revealed",
    "enemy_revealed",
    "missed",
    "numbered",
    "number",
    "unexplained",
    "frogs_to_find",
    "frogs_to_lose",
    "lead",
    "moves",
)
"""An observation's planes, in order. Trained policies depend on them, so they never change."""
_NEIGHBORS = 8


def encode(view: View) -> NDArray[np.float32]:
    """Return the observation: values from 0 to 1, indexed `[plane, col, row]`."""
    rules, counts = view.rules, view.counts
    known, my_hidden = view.my_frogs | view.enemy_revealed, view.my_frogs - view.my_revealed
    observation = np.zeros((len(PLANES), rules.size, rules.size), np.float32)
    planes = dict(zip(PLANES, observation, strict=True))
    for name, squares in (
        ("open", view.open_squares),
        ("my_hidden", my_hidden),
        ("my_revealed", view.my_revealed),
        ("enemy_revealed", view.enemy_revealed),
        ("missed", view.missed),
        ("numbered", counts),
    ):
        planes[name].flat[_places(squares, rules.size)] = 1
    for square, count in counts.items():
        if count:
            explained = len(known.intersection(view.neighbors(square)))
            planes["number"][square] = count / _NEIGHBORS
            planes["unexplained"][square] = (count - explained) / _NEIGHBORS
    lead = (view.my_score - view.opponent_score) / max(rules.frogs * rules.guess_reward, 1)
    planes["frogs_to_find"][:] = view.frogs_to_find / rules.frogs
    planes["frogs_to_lose"][:] = len(my_hidden) / rules.frogs
    planes["lead"][:] = (1 + tanh(lead)) / 2
    planes["moves"][:] = len(view.history) / rules.max_moves
    return observation


def decode(view: View, action: SupportsIndex) -> Move:
    """Return an action's move. Actions count through `[shoot or guess, col, row]`."""
    size, number = view.rules.size, index(action)
    if not 0 <= number < 2 * size**2:
        raise ValueError(f"an action on this board is from 0 to {2 * size**2 - 1}, not {number}")
    is_guess, place = divmod(number, size**2)
    return (guess if is_guess else shoot)(Square(*divmod(place, size)))


def action_of(view: View, move: Move | str) -> int:
    """Return the action that `decode` turns into this move."""
    size, move = view.rules.size, Move.parse(move) if isinstance(move, str) else move
    [place] = _places([move.square], size)
    return size**2 + place if move.action == Action.GUESS else place


def action_mask(view: View) -> NDArray[np.bool_]:
    """Say of each action whether it is legal."""
    mask = np.zeros((2, view.rules.size**2), np.bool_)
    if view.legal_moves:
        mask[:, _places(view.open_squares, view.rules.size)] = True
    return mask.ravel()


def _places(squares: Iterable[Square], size: int) -> list[int]:
    return [col * size + row for col, row in squares]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name != "FrogFinderEnv":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        try:
            from arena.authoring.learning.frogfinder_env import FrogFinderEnv
        except ModuleNotFoundError as error:
            if error.name != "gymnasium":
                raise
            raise ModuleNotFoundError(
                'FrogFinderEnv needs Gymnasium. Install the extra: pip install ".[rl]"',
                name=error.name,
            ) from None
        return FrogFinderEnv
