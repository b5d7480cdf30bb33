"""Seeds are derived, not drawn, so a game does not depend on when or where it is played."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple


class GameSeeds(NamedTuple):
    deal: int
    players: tuple[int, ...]
    opening: tuple[str, ...] = ()
    """The moves that the referee makes first. They are legal on this deal."""

    def chance(self) -> Random:
        return Random(self.deal)


def game_seeds(
    seed: str, names: Sequence[str], round_number: int, revisions: Mapping[str, int]
) -> GameSeeds:
    """Return the seeds for one game between players in this seat order.

    The hash is cryptographic, so a player's seed says nothing about the deal. A player's
    revision changes when it is resubmitted, which gives it deals that its author has not seen.
    """
    players = [(name, revisions.get(name, 0)) for name in names]
    # What is hashed is this list as JSON, with the purpose as a fourth item.
    start = json.dumps([seed, players, round_number]).removesuffix("]")

    def derive(purpose: str) -> int:
        message = f'{start}, "{purpose}"]'
        return int.from_bytes(hashlib.sha256(message.encode()).digest()[:16])

    return GameSeeds(derive("deal"), tuple([derive(f"seat {n}") for n in range(len(names))]))
