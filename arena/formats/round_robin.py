"""The round robin, as a lazy stream of blocks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from arena.workers.tasks import Block

_FIRST_SWEEP, _LONGEST_SWEEP = 10, 200
_NEIGHBORHOOD = 16


def pair_numbers(names: Sequence[str]) -> dict[tuple[str, str], int]:
    """Number the pairs from 0, in name order."""
    return {pair: index for index, pair in enumerate(combinations(sorted(names), 2))}


def blocks(
    names: Sequence[str],
    games_per_pair: int,
    stored: Callable[[list[int]], set[int]] = lambda games: set(),
) -> Iterator[Block]:
    """Yield the rounds that are not yet `stored`.

    Each sweep goes through all pairs, so a stopped run is nearly balanced. Within a sweep, two
    groups of players meet at a time, so that a worker seldom needs a process that it has closed.
    """
    numbers = pair_numbers(names)
    group = {name: place // _NEIGHBORHOOD for place, name in enumerate(sorted(names))}
    order = sorted(numbers, key=lambda pair: (group[pair[0]], group[pair[1]]))
    done = 0
    while done < games_per_pair:
        length = min(max(done, _FIRST_SWEEP), _LONGEST_SWEEP, games_per_pair - done)
        for pair in order:
            block = Block(pair, range(done + 1, done + length + 1), numbers[pair], len(numbers))
            have = stored([block.game(number) for number in block.rounds])
            if missing := [number for number in block.rounds if block.game(number) not in have]:
                yield replace(block, rounds=missing)
        done += length
