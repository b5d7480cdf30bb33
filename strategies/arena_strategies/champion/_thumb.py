"""Rules of thumb, which need no training and so work under any rules."""

import numpy as np

from arena_strategies.champion._position import Position
from arena_strategies.inference._belief import entropies, solve
from arena_strategies.inference._grid import Array, adjacency, as_rows

_FIRST, _LAST = 100.0, -100.0


def rate_by_thumb(
    position: Position, risk_weight: float = 12.0, secrecy: float = 0.5, patient: bool = True
) -> Array:
    """Rate every action, in bits of information; an illegal one gets minus infinity."""
    rules = position.rules
    mine, theirs = solve(position.mine), solve(position.theirs)
    chances = mine.chances()
    my_hidden, playable = as_rows([position.my_hidden, position.playable], rules.size)

    # I know what a number would tell them, so I know by how many bits it would surprise them.
    told = (my_hidden @ adjacency(rules.size)).astype(int)
    leaks = -np.log2(theirs.numbers()[told, np.arange(len(told))].clip(1e-6))
    shots = entropies(mine.numbers()) - risk_weight * chances - secrecy * leaks
    guesses = np.where(chances >= 0.5, _FIRST, _LAST) + chances

    if patient and position.mine.hidden == 1 and position.lead_if_i_finish < 0:
        # The last frog would end the game and lose it. They may yet make a mistake.
        shots, guesses = -leaks + _LAST * chances, _LAST * (1 + chances)
    return np.where(playable, [shots, guesses], -np.inf).ravel()
