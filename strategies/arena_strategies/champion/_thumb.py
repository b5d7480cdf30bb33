"""Rules of thumb, which need no training and so work under any rules."""

import numpy as np

from arena_strategies.champion._position import Position
from arena_strategies.inference._belief import entropies, solve
from arena_strategies.inference._grid import Array, adjacency, as_rows

_SECRECY = 0.6  # What a bit told to the opponent costs, in bits of my own.
_CAUTION = 4.8  # In bits: the cost of a hit that loses as many points as a frog is worth.


def rate_by_thumb(position: Position) -> Array:
    """Rate every action. Those that it rules out get minus infinity."""
    rules = position.rules
    mine, theirs = solve(position.mine), solve(position.theirs)
    chances = mine.chances()
    my_hidden, playable = as_rows([position.my_hidden, position.playable], rules.size)
    frog_worth = max(rules.guess_reward + rules.survivor_bonus, 1)
    hit_cost = 2 * rules.hit_penalty + rules.guess_reward

    # I know what a number would tell them, so I know by how many bits it would surprise them.
    told = (my_hidden @ adjacency(rules.size)).astype(int)
    leaks = -np.log2(theirs.numbers()[told, np.arange(len(told))].clip(1e-6))
    risks = _CAUTION * hit_cost / frog_worth * chances
    shots = np.where(playable, entropies(mine.numbers()) - risks - _SECRECY * leaks, -np.inf)
    guesses = np.where(playable, 100 * chances, -np.inf)
    nothing = np.full_like(shots, -np.inf)

    safe = (playable > 0) & (chances == 0)
    if position.mine.hidden == 1 and position.lead_if_i_finish < 0 and safe.any():
        # The last frog would end the game and lose it. They may yet make a mistake.
        return np.hstack([np.where(safe, -leaks, -np.inf), nothing])

    likely = chances.max() >= max(0.3, rules.miss_penalty / (rules.miss_penalty + frog_worth / 2))
    cheaper = (1 - chances.max()) * rules.miss_penalty < chances[shots.argmax()] * hit_cost
    return np.hstack([nothing, guesses] if likely or cheaper else [shots, nothing])
