"""The round robin: every set of as many players as there are seats plays equally many games."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from itertools import chain, combinations, combinations_with_replacement, permutations, product
from math import comb
from typing import Any, ClassVar, Self

from arena.formats.base import Block, Format, Pairing, StoredGames
from arena.referee.record import Record

_FIRST_SWEEP, _LONGEST_SWEEP = 10, 200
_PLAYERS_AT_A_TIME = 32


@dataclass(frozen=True)
class RoundRobin(Format):
    """Games are numbered round by round, with the sets of players in name order."""

    name: ClassVar[str] = "round_robin"
    games_per_pair: int
    seats: int = field(default=2, kw_only=True)

    def max_games(self, players: int) -> int:
        return comb(players, self.seats) * self.games_per_pair

    def is_done(self, names: Sequence[str], stored: StoredGames) -> bool:
        return stored.count >= self.max_games(len(names))

    def next_blocks(self, names: Sequence[str], stored: StoredGames) -> Iterator[Block]:
        """Sweep through all sets a few rounds at a time, so a stopped run is nearly balanced."""
        sets, done = comb(len(names), self.seats), 0
        while done < self.games_per_pair:
            length = min(max(done, _FIRST_SWEEP), _LONGEST_SWEEP, self.games_per_pair - done)
            rounds = range(done + 1, done + length + 1)
            for chosen in _sets_by_group(len(names), self.seats):
                players = [names[place] for place in chosen]
                yield block_of(players, rounds, _set_index(chosen, len(names)), sets)
            done += length

    def numbering(self, names: Sequence[str]) -> Callable[[Record], int | None]:
        places = {name: place for place, name in enumerate(names)}
        sets = comb(len(names), self.seats)

        def number(record: Record) -> int | None:
            chosen = sorted(places[name] for name in record.players if name in places)
            if len(chosen) < self.seats or record.round_number > self.games_per_pair:
                return None
            return _game_number(record.round_number, _set_index(chosen, len(names)), sets)

        return number

    @classmethod
    def from_json(cls, games_per_pair: int, seats: int, data: Mapping[str, Any]) -> Self:
        return cls(games_per_pair, seats=seats)


def block_of(players: Sequence[str], rounds: Iterable[int], index: int = 0, sets: int = 1) -> Block:
    """Return these rounds of the set of players at `index` among `sets`. The seats rotate."""
    if len(players) > 2:
        # A large field plays less than a rotation, and name order would then decide the seats.
        players = sorted(
            players, key=lambda name: sha256(json.dumps([name, *players]).encode()).digest()
        )
    orders = _seat_orders(len(players))
    return [
        Pairing(
            _game_number(number, index, sets),
            number,
            tuple([players[place] for place in orders[(number - 1) % len(orders)]]),
        )
        for number in rounds
    ]


@cache
def _seat_orders(seats: int) -> list[tuple[int, ...]]:
    """Return every order of the players, such that each `seats` in a row are one full rotation.

    Rotating a single order would keep each player behind the same neighbor in every game. Each
    order is followed by its reverse, so two rotations are enough to even that out.
    """
    orders = ((0, *rest) for rest in permutations(range(1, seats)))
    circles = dict.fromkeys(each for order in orders for each in (order, (0, *order[:0:-1])))
    return [circle[turn:] + circle[:turn] for circle in circles for turn in range(seats)]


def _sets_by_group(players: int, seats: int) -> Iterator[tuple[int, ...]]:
    """Yield every set of places in the list of names. There may be too many to hold in memory.

    A few groups of players meet at a time, so a worker seldom needs a process that it has closed.
    """
    size = _PLAYERS_AT_A_TIME // seats
    groups = [range(start, min(start + size, players)) for start in range(0, players, size)]
    for meeting in combinations_with_replacement(groups, seats):
        parts = (combinations(group, count) for group, count in Counter(meeting).items())
        yield from (tuple(chain(*chosen)) for chosen in product(*parts))


def _set_index(chosen: Sequence[int], players: int) -> int:
    """Return where these ascending places come in `combinations(range(players), len(chosen))`."""
    later = sum(comb(players - 1 - place, len(chosen) - i) for i, place in enumerate(chosen))
    return comb(players, len(chosen)) - 1 - later


def _game_number(round_number: int, index: int, sets: int) -> int:
    return (round_number - 1) * sets + index + 1
