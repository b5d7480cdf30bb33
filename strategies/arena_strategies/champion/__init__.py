"""The top rung: a policy network proposes moves, and a value network judges their outcomes.

docs/reference/opponents.md explains it, and training/train.py made its weights.
"""

from random import Random

import numpy as np

from arena.frogfinder import Move, Rules, View
from arena_strategies.champion._features import Features
from arena_strategies.champion._network import load_brain
from arena_strategies.champion._position import Position, as_move
from arena_strategies.champion._search import look_ahead, rate_by_policy
from arena_strategies.champion._thumb import rate_by_thumb
from arena_strategies.inference._grid import Array

__all__ = ["Champion"]

_FAMILIAR_SIZES = range(8, 15)
_MAX_LAYOUTS = 10_000  # Over all the moves that it looks into, to bound the time.


class Champion:
    """Plays for the best chance of winning, with networks learned by self-play."""

    plays = ("frogfinder",)

    def __init__(self, breadth: int = 12, intuition: float = 0.01, learned: bool = True) -> None:
        """Look into `breadth` moves, and give the policy's ratings the weight `intuition`.

        Without `learned`, use rules of thumb, as it does anyway under unfamiliar rules.
        """
        if type(breadth) is not int or breadth < 1:
            raise ValueError(f"breadth must be a whole number of at least 1, not {breadth!r}")
        self.breadth = breadth
        self.intuition = intuition
        self.brain = load_brain() if learned else None

    def choose_move(self, view: View, rng: Random) -> Move:
        return as_move(self._choose(Position.of(view), rng), view.rules.size)

    def _choose(self, position: Position, rng: Random) -> int:
        if not self.brain or not _is_familiar(position.rules):
            return _best(rate_by_thumb(position), 1, rng)[0]
        features = Features([position])
        (ratings,), _ = rate_by_policy(self.brain.policy, features)
        affordable = max(_MAX_LAYOUTS // (features.mine.layouts + features.theirs.layouts), 1)
        actions = _best(ratings, min(self.breadth, affordable), rng)
        if len(actions) == 1:
            return actions[0]
        ((_, worth),) = look_ahead(self.brain.value, [(position, actions)])
        return actions[_best(worth + self.intuition * ratings[actions], 1, rng)[0]]


def _is_familiar(rules: Rules) -> bool:
    """Say whether the networks, which only ever saw the standard rules, can be trusted."""
    size, max_moves = rules.size, rules.max_moves
    return size in _FAMILIAR_SIZES and rules == Rules(size=size, max_moves=max_moves)


def _best(ratings: Array, count: int, rng: Random) -> list[int]:
    """Pick an index at random for each of the `count` highest ratings, as equals are alike."""
    rounded = ratings.round(8)  # The last digits may differ from one machine to another.
    highest = sorted(set(rounded[rounded > -np.inf].tolist()), reverse=True)[:count]
    return [rng.choice(np.flatnonzero(rounded == rating).tolist()) for rating in highest]
