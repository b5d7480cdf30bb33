"""An order for a round robin's sets, in which everyone has about as many games at any time.

The players stand in a circle. A *pattern* is a set of offsets, such as (0, 3), and turning it once
around the circle gives everyone the same number of games. The first pattern joins neighbors, which
connects the field, so that everyone has a rating.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, combinations, combinations_with_replacement, pairwise, product
from typing import NamedTuple

_PLAYERS_AT_A_TIME = 32
"""A worker can keep about this many processes, and starting one costs as much as several games."""


class _Pattern(NamedTuple):
    offsets: tuple[int, ...]
    turns: int
    """After this many steps it repeats itself, which a symmetric pattern does early."""


def balanced_sets(players: int, seats: int) -> Iterator[list[int]]:
    """Yield every set of places in the circle once. There may be too many to hold in memory."""
    for batch in _batches(players, seats):
        for step in range(players):
            for offsets, turns in batch:
                if step < turns:
                    yield [(offset + step) % players for offset in offsets]


def _batches(players: int, seats: int) -> Iterator[list[_Pattern]]:
    """Group the patterns that turn together, so that a large field seldom restarts a process.

    A batch triples the games so far at most, and the first is within a twentieth of the run.
    """
    batch: list[_Pattern] = []
    offsets: set[int] = set()
    done = 0
    for pattern in _patterns(players, seats):
        size = max(2 * done, players // 40, 1) if players > _PLAYERS_AT_A_TIME else 1
        if len(batch) == size or len(offsets.union(pattern.offsets)) > _PLAYERS_AT_A_TIME:
            yield batch
            done, batch, offsets = done + len(batch), [], set()
        batch.append(pattern)
        offsets.update(pattern.offsets)
    yield batch


def _patterns(players: int, seats: int) -> Iterator[_Pattern]:
    """Of the patterns that turn into one another, yield the one whose gaps sort first."""
    for others in _sets_by_group(range(1, players), seats - 1):
        gaps = [after - before for before, after in pairwise((0, *others, players))]
        turned = [gaps[start:] + gaps[:start] for start in range(seats)]
        if gaps == min(turned):
            yield _Pattern((0, *others), players // turned.count(gaps))


def _sets_by_group(offsets: range, count: int) -> Iterator[tuple[int, ...]]:
    """Yield all combinations, such that those in a row draw on few offsets."""
    size = (_PLAYERS_AT_A_TIME - 1) // count
    groups = [offsets[start : start + size] for start in range(0, len(offsets), size)]
    for chosen_groups in combinations_with_replacement(groups, count):
        parts = (combinations(group, taken) for group, taken in Counter(chosen_groups).items())
        yield from (tuple(chain(*chosen)) for chosen in product(*parts))
