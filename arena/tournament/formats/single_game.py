"""One game of `arena play`, whose seeds come from the seats' names and not the players'."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from arena.tournament.formats.round_robin import RoundRobin


@dataclass(frozen=True)
class SingleGame(RoundRobin):
    name: ClassVar[str] = "single_game"
    seeds: tuple[int, ...]
    """The seed of each seat's `rng`."""

    def stored_seed(self, game: int, seat: int) -> int:
        return self.seeds[seat]

    def to_json(self) -> dict[str, Any]:
        return {"seeds": [f"{seed:x}" for seed in self.seeds]}

    @classmethod
    def from_json(cls, data: Mapping[str, Any], **shared: Any) -> Self:
        return cls(seeds=tuple(int(seed, 16) for seed in data["seeds"]), **shared)
