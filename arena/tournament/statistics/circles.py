"""Players who beat each other in a circle, which no ranking can put in order."""

from collections import deque
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from arena.tournament.statistics.bradley_terry import Array

# If each of n equal players beats another by luck with a chance of 0.45 ÷ n, the expected number
# of circles is below the sum of 0.45^k ÷ k over all lengths k from 3 up, which is 0.05.
_LUCKY_WINS_A_PLAYER = 0.45
_MOST_LUCK = 0.1


def clear_wins(wins: Array) -> NDArray[np.bool_]:
    """Mark where the row beats the column by a sign test. A larger field needs more evidence."""
    luck = min(_LUCKY_WINS_A_PLAYER / len(wins), _MOST_LUCK)
    evidence = (wins - wins.T - 1) / np.sqrt((wins + wins.T).clip(1))
    return np.asarray(evidence >= NormalDist().inv_cdf(1 - luck))


def circle_through(beats: NDArray[np.bool_], rank: int) -> list[int]:
    """Return the shortest circle that starts with this player, if a lower one beats it."""
    if not beats[rank:, rank].any():
        return []
    paths, queue = {rank: [rank]}, deque([rank])
    while queue:
        last = queue.popleft()
        if beats[last, rank]:
            return paths[last]
        for following in map(int, np.flatnonzero(beats[last])):
            if following not in paths:
                paths[following] = [*paths[last], following]
                queue.append(following)
    return []


def separate_circles(beats: NDArray[np.bool_], most: int) -> list[list[int]]:
    """Return circles that share no player, from the top of the ranking down."""
    beats, circles = beats.copy(), list[list[int]]()
    for rank in range(len(beats)):
        if len(circles) < most and (circle := circle_through(beats, rank)):
            circles.append(circle)
            beats[circle] = False
    return circles
