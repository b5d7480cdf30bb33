"""One player's games out of a run, as its author gets them. Nothing more can be played."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from arena.tournament.formats.base import Format, Numbering, Ranking, StoredGames
from arena.tournament.formats.blocks import Block


@dataclass(frozen=True)
class Excerpt(Format):
    name: ClassVar[str] = "excerpt"
    player: str
    seeds: Mapping[int, int]
    """For each game, the seed of the player's own `rng`. No deal follows from it."""

    def max_games(self, names: Sequence[str]) -> int:
        return len(self.seeds)

    def next_blocks(self, names: Sequence[str], stored: StoredGames) -> Iterator[Block]:
        yield from ()

    def numbering(self, names: Sequence[str], stored: StoredGames) -> Numbering:
        return lambda pairing: None

    def ranking(self, names: Sequence[str], stored: StoredGames) -> Ranking:
        return Ranking(unplaced=names)

    def stored_seed(self, game: int, seat: int) -> int:
        return self.seeds[game]

    def to_json(self) -> dict[str, Any]:
        seeds = {str(game): f"{seed:x}" for game, seed in self.seeds.items()}
        return {"player": self.player, "seeds": seeds}

    @classmethod
    def from_json(cls, data: Mapping[str, Any], **shared: Any) -> Self:
        seeds = {int(game): int(seed, 16) for game, seed in data["seeds"].items()}
        return cls(player=data["player"], seeds=seeds, **shared)
