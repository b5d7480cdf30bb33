"""Looking one move ahead, over everything that the move could reveal."""

from collections.abc import Iterator, Sequence

import numpy as np

from arena_strategies.champion._features import Features
from arena_strategies.champion._network import Network
from arena_strategies.champion._position import Position
from arena_strategies.inference._belief import solve
from arena_strategies.inference._grid import Array

_NEGLIGIBLE = 0.002  # The chance of a number that is not worth following.
_POINT = 0.004  # In log odds: just enough to keep it sensible once a game is decided.


def rate_by_policy(policy: Network, features: Features) -> tuple[Array, Array]:
    """Return the ratings at [position, action], and the inputs that gave them.

    An illegal or senseless action gets minus infinity.
    """
    inputs = features.of_squares()
    ratings = policy(inputs).transpose(0, 2, 1).reshape(len(inputs), -1)
    return np.where(_sensible(features), ratings, -np.inf), inputs


def look_ahead(value: Network, choices: Sequence[tuple[Position, Sequence[int]]]) -> list[Array]:
    """Return, for each position, my chance of winning after each action, and the action's worth.

    The worth is about the log odds of that chance, so that a gain counts alike in won, level and
    lost positions.
    """
    branches = [branch for position, actions in choices for branch in _branch(position, actions)]
    owners = [number for number, branch in enumerate(branches) for _ in branch]
    chances, leaves = zip(*(outcome for branch in branches for outcome in branch), strict=True)
    wins, _ = evaluate(value, leaves)
    weights = chances / np.bincount(owners, chances)[owners]
    win = np.bincount(owners, weights * wins)
    lead = np.bincount(owners, weights * [leaf.lead for leaf in leaves])
    worth = np.log((win + 0.02) / (1.02 - win)) + _POINT * lead
    ends = np.cumsum([len(actions) for _, actions in choices])
    return np.split(np.array([win, worth]), ends[:-1], axis=1)


def evaluate(value: Network, positions: Sequence[Position]) -> tuple[Array, Array]:
    """Return my chances of winning, with the opponent to move, and the inputs that gave them."""
    features = Features(positions)
    inputs = features.of_positions()
    estimates = (1 + np.tanh(value(inputs)[:, 0] / 2)) / 2
    results = (1 + np.sign(features.lead)) / 2
    return np.where(features.mine.hidden, estimates, results), inputs


def _sensible(features: Features) -> Array:
    """Never shoot a sure frog, guess an empty square, or guess a last frog that would lose."""
    mine = features.mine
    shots = (mine.playable > 0) & ~mine.sure
    waiting = (mine.hidden == 1) & (features.lead_if_i_finish < 0) & shots.any(axis=1)
    return np.hstack([shots, (mine.chances > 0) & ~waiting[:, None]])


def _branch(position: Position, actions: Sequence[int]) -> Iterator[list[tuple[float, Position]]]:
    """Yield each action's outcomes: their probabilities, and the positions that follow."""
    belief = solve(position.mine)
    chances, numbers = belief.chances(), belief.numbers()
    for action in actions:
        guessing, index = divmod(action, len(chances))
        frog = chances[index]
        outcomes = [(frog, position.after_frog(index, shot=not guessing))] if frog else []
        if not guessing:
            for number, chance in enumerate(numbers[:, index].tolist()):
                if chance > _NEGLIGIBLE:
                    outcomes.append((chance, position.after_number(index, number)))
        elif frog < 1:
            outcomes.append((1 - frog, position.after_miss(index)))
        yield outcomes
