"""The games of one set of players, and the seats that they take in each round."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import permutations
from typing import NamedTuple

from arena.tournament.formats.lots import Lots

_FIRST_SWEEP, LONGEST_BLOCK = 10, 200


class Pairing(NamedTuple):
    """One game to play. Its seeds come from the players and the round, never from `game`."""

    game: int
    round_number: int
    players: tuple[str, ...]
    """In seat order."""


Block = list[Pairing]
"""Games between the same players, which one worker plays in a row."""


def block_of(players: Sequence[str], rounds: Iterable[int]) -> Block:
    """Return these rounds as the games of the same numbers."""
    return [Pairing(number, number, seated(players, number)) for number in rounds]


class Fixture(NamedTuple):
    """All the games of one set of players, in a run that numbers its games round by round."""

    players: Sequence[str]
    """In name order."""
    position: int
    """Among the run's `sets`."""
    sets: int
    rounds: int
    lots: Lots

    def block(self, rounds: range) -> Block:
        """Return the games to play at this point, which may be those of the neighboring rounds."""
        return self.games(self.lots.order_of_play(self.players, rounds, self.rounds))

    def number(self, pairing: Pairing) -> int | None:
        """Return the number of another run's game here, if it is among these games."""
        if pairing.round_number > self.rounds:
            return None
        [own] = self.games([pairing.round_number])
        return own.game if own.players == pairing.players else None

    def games(self, rounds: Iterable[int]) -> Block:
        order, games = self.lots.starting_order(self.players), []
        for number in rounds:
            seats = seated(order, number)
            if number == self.rounds and number % 2 and self.lots.favors_second(order):
                seats = seats[::-1]  # Or the seats of an odd last game would show the name order.
            games.append(Pairing((number - 1) * self.sets + self.position + 1, number, seats))
        return games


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


def sweeps(rounds: int, first_length: int = _FIRST_SWEEP) -> Iterator[range]:
    """Split the rounds into ever longer parts, so that a run can play one for every set in turn."""
    done = 0
    while done < rounds:
        length = min(max(done, min(first_length, _FIRST_SWEEP)), LONGEST_BLOCK, rounds - done)
        yield range(done + 1, done + length + 1)
        done += length
