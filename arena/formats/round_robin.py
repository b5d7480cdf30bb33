"""The round robin: every pair plays the same number of games."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb
from typing import Any, ClassVar, Self

from arena.formats.base import Block, Format, Pairing, StoredGames
from arena.referee.record import Record

_FIRST_SWEEP, _LONGEST_SWEEP = 10, 200
_GROUP_SIZE = 16


@dataclass(frozen=True)
class RoundRobin(Format):
    """Games are numbered round by round, with the pairs in name order."""

    name: ClassVar[str] = "round_robin"
    games_per_pair: int

    def max_games(self, players: int) -> int:
        return comb(players, 2) * self.games_per_pair

    def is_done(self, names: Sequence[str], stored: StoredGames) -> bool:
        return stored.count >= self.max_games(len(names))

    def next_blocks(self, names: Sequence[str], stored: StoredGames) -> Iterator[Block]:
        """Sweep through all pairs a few rounds at a time, so that a stopped run is nearly balanced.

        In a sweep, two groups of players meet at a time, so that a worker seldom needs a process
        that it has closed.
        """
        indexes = _pair_indexes(names)
        group = {name: place // _GROUP_SIZE for place, name in enumerate(names)}
        pairs = sorted(indexes, key=lambda pair: (group[pair[0]], group[pair[1]]))
        done = 0
        while done < self.games_per_pair:
            length = min(max(done, _FIRST_SWEEP), _LONGEST_SWEEP, self.games_per_pair - done)
            for pair in pairs:
                yield pair_block(
                    pair, range(done + 1, done + length + 1), indexes[pair], len(pairs)
                )
            done += length

    def numbering(self, names: Sequence[str]) -> Callable[[Record], int | None]:
        indexes = _pair_indexes(names)

        def number(record: Record) -> int | None:
            index = indexes.get((min(record.players), max(record.players)))
            if index is None or record.round_number > self.games_per_pair:
                return None
            return _game_number(record.round_number, index, len(indexes))

        return number

    @classmethod
    def from_json(cls, games_per_pair: int, data: Mapping[str, Any]) -> Self:
        return cls(games_per_pair)


def pair_block(
    pair: tuple[str, str], rounds: Iterable[int], index: int = 0, pairs: int = 1
) -> Block:
    """Return these rounds of the pair at `index` among `pairs`. The seats alternate."""
    swapped = pair[1], pair[0]
    return [
        Pairing(_game_number(number, index, pairs), number, pair if number % 2 else swapped)
        for number in rounds
    ]


def _pair_indexes(names: Sequence[str]) -> dict[tuple[str, str], int]:
    return {pair: index for index, pair in enumerate(combinations(names, 2))}


def _game_number(round_number: int, index: int, pairs: int) -> int:
    return (round_number - 1) * pairs + index + 1
