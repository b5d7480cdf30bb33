"""Drawing lots for every order that would otherwise follow the players' names.

Pairings and seats are published, and a strategy can read the clock to learn the order of play.
If any of those followed from the names alone, a class list would undo the pseudonyms.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256


@dataclass(frozen=True)
class Lots:
    secret: str | None = None
    """`None` gives the orders of store versions 1 and 2, which anyone can work out."""

    def shuffled(self, names: Iterable[str], *salt: object) -> list[str]:
        """Return the names in an order that is the same whenever the secret and the salt are."""
        salt += () if self.secret is None else (self.secret,)
        return sorted(names, key=lambda name: sha256(json.dumps([name, *salt]).encode()).digest())

    def starting_order(self, players: Sequence[str]) -> Sequence[str]:
        """Return the seat order of round 1, for players in name order.

        Two players keep their order, since a seed must repeat its games from version to version.
        `favors_second` and `order_of_play` hide it.
        """
        return self.shuffled(players, *players) if len(players) > 2 else players

    def favors_second(self, players: Sequence[str]) -> bool:
        """Say whether the second of two players sits first in the first game to be played."""
        if self.secret is None or len(players) != 2:
            return False
        return self.shuffled(players, *players)[0] == players[1]

    def order_of_play(self, players: Sequence[str], rounds: range, last: int) -> Sequence[int]:
        """Return the rounds to play in place of these: 2, 1, 4, 3 and so on, if the lot says so."""
        if not self.favors_second(players):
            return rounds
        return [min(number + 1, last) if number % 2 else number - 1 for number in rounds]
