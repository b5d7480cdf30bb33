"""The games of one set of players, and the seats that they take in each round."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from hashlib import sha256
from itertools import permutations
from typing import NamedTuple

_FIRST_SWEEP, LONGEST_BLOCK = 10, 200


class Pairing(NamedTuple):
    """One game to play. Its seeds come from the players and the round, never from `game`."""

    game: int
    round_number: int
    players: tuple[str, ...]
    """In seat order."""


Block = list[Pairing]
"""Games between the same players, which one worker plays in a row."""


def block_of(players: Sequence[str], rounds: Iterable[int], index: int = 0, sets: int = 1) -> Block:
    """Return these rounds of the set at `index` among `sets`, numbered round by round."""
    players = starting_order(players)
    return [
        Pairing((number - 1) * sets + index + 1, number, seated(players, number))
        for number in rounds
    ]


def number_in(pairing: Pairing, index: int, sets: int) -> int | None:
    """Return the number that `block_of` gives this game, unless it seats the players otherwise."""
    [own] = block_of(sorted(pairing.players), [pairing.round_number], index, sets)
    return own.game if own.players == pairing.players else None


def starting_order(players: Sequence[str]) -> Sequence[str]:
    # A large field plays less than a rotation, and name order would then decide the seats.
    return shuffled(players, *players) if len(players) > 2 else players


def seated(players: Sequence[str], round_number: int) -> tuple[str, ...]:
    """Return the seat order in this round, for players who start in the order given."""
    orders = _seat_orders(len(players))
    return tuple([players[place] for place in orders[(round_number - 1) % len(orders)]])


@cache
def _seat_orders(seats: int) -> list[tuple[int, ...]]:
    """Return every order of the players, such that each `seats` in a row are one full rotation.

    Rotating a single order would keep each player behind the same neighbor in every game. Each
    order is followed by its reverse, so two rotations are enough to even that out.
    """
    orders = ((0, *rest) for rest in permutations(range(1, seats)))
    circles = dict.fromkeys(each for order in orders for each in (order, (0, *order[:0:-1])))
    return [circle[turn:] + circle[:turn] for circle in circles for turn in range(seats)]


def shuffled(names: Iterable[str], *salt: object) -> list[str]:
    """Return the names in an order that owes nothing to the alphabet, and never changes."""
    return sorted(names, key=lambda name: sha256(json.dumps([name, *salt]).encode()).digest())


def sweeps(rounds: int, first_length: int = _FIRST_SWEEP) -> Iterator[range]:
    """Split the rounds into ever longer parts, so that a run can play one for every set in turn."""
    done = 0
    while done < rounds:
        length = min(max(done, min(first_length, _FIRST_SWEEP)), LONGEST_BLOCK, rounds - done)
        yield range(done + 1, done + length + 1)
        done += length
