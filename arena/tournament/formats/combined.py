"""The games of several runs together, as `arena.combine` gives them. Nothing more can be played."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from arena.tournament.formats.base import Format, Numbering, Ranking, StoredGames
from arena.tournament.formats.blocks import Block


@dataclass(frozen=True)
class Combined(Format):
    name: ClassVar[str] = "combined"

    def max_games(self, names: Sequence[str]) -> int:
        return 0

    def next_blocks(self, names: Sequence[str], stored: StoredGames) -> Iterator[Block]:
        yield from ()

    def numbering(self, names: Sequence[str], stored: StoredGames) -> Numbering:
        return lambda pairing: None

    def ranking(self, names: Sequence[str], stored: StoredGames) -> Ranking:
        return Ranking(by_rating=True)
