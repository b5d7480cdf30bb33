"""The referee's generator for a simple game, and sending a position without it."""

import io
import pickle
from hashlib import shake_256
from random import Random, SystemRandom
from struct import Struct
from typing import Any, Self

from arena.game.simple.base import SimpleGame

_WORDS = Struct(">64Q")


class Chance(SystemRandom):
    """A seeded generator that counts its draws.

    It is a hash of a counter, since Python's own generator can be predicted from enough rolls.
    """

    randbytes = Random.randbytes

    def __init__(self, seed: str) -> None:
        self.gauss_next = None
        self._seed = seed
        self._words: list[int] = []
        self.draws = 0

    def getrandbits(self, k: int) -> int:
        if k > 64:
            return sum(self.getrandbits(min(k - done, 64)) << done for done in range(0, k, 64))
        if not self._words:
            block = shake_256(f"{self._seed} {self.draws}".encode()).digest(_WORDS.size)
            self._words = list(_WORDS.unpack(block))
        self.draws += 1
        return self._words.pop() >> 64 - k

    def random(self) -> float:
        return self.getrandbits(53) / 2**53

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle only a mark, wherever the game keeps it. `unpacked` puts a generator there."""
        return Chance, ()


def packed(game: SimpleGame) -> bytes:
    return pickle.dumps(vars(game))


def unpacked(definition: type[SimpleGame], position: bytes, rng: Random) -> SimpleGame:
    """Return a game at this position that draws from `rng`. The referee wrote the pickle."""
    game, reader = SimpleGame.__new__(definition, rng), _Unpickler(io.BytesIO(position))
    reader.rng = rng
    vars(game).update(reader.load())
    return game


class _Unpickler(pickle.Unpickler):
    rng: Random

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == (__name__, Chance.__name__):
            return lambda: self.rng
        return super().find_class(module, name)
