"""The gauntlet: every other player meets each baseline, and nobody else meets."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice, product
from typing import Any, ClassVar, Self

from arena.errors import InputError
from arena.tournament.formats.base import (
    Format,
    Numbering,
    Ranking,
    StoredGames,
    Warn,
    require_two_seats,
)
from arena.tournament.formats.blocks import Block, Fixture, Pairing, sweeps
from arena.tournament.formats.lots import Lots


@dataclass(frozen=True)
class Gauntlet(Format):
    """Its games are the round robin's for the same pairs, and are numbered in the same way."""

    name: ClassVar[str] = "gauntlet"
    keys: ClassVar[tuple[str, ...]] = ("baseline",)
    baselines: frozenset[str]

    def __post_init__(self) -> None:
        require_two_seats(self, "a baseline is one opponent")
        if not self.baselines:
            raise InputError(
                "a gauntlet needs a baseline. Add baseline = true to the [[players]] whom the "
                "others are to meet."
            )

    def for_field(self, names: Sequence[str], entered: int, warn: Warn) -> Self:
        if len(self.baselines) == entered:
            raise InputError(
                "every player is a baseline, and baselines do not meet. Add the players to test, "
                "without baseline = true."
            )
        if self.baselines.isdisjoint(names):
            raise InputError("no baseline can start, so the gauntlet has no games.")
        return replace(self, baselines=self.baselines.intersection(names))

    def challengers(self, names: Sequence[str]) -> list[str]:
        return [name for name in names if name not in self.baselines]

    def max_games(self, names: Sequence[str]) -> int:
        return len(self.challengers(names)) * len(self.baselines) * self.games_per_pair

    def next_blocks(self, names: Sequence[str], stored: StoredGames) -> Iterator[Block]:
        fixtures = self._fixtures(names, self.lots(names, stored)).values()
        for rounds in sweeps(self.games_per_pair):
            for fixture in fixtures:  # With one baseline, the order of play reveals no name.
                yield fixture.block(rounds) if len(self.baselines) > 1 else fixture.games(rounds)

    def numbering(self, names: Sequence[str], stored: StoredGames) -> Numbering:
        fixtures = self._fixtures(names, self.lots(names, stored))

        def number(pairing: Pairing) -> int | None:
            fixture = fixtures.get(tuple(sorted(pairing.players)))
            return fixture.number(pairing) if fixture else None

        return number

    def _fixtures(self, names: Sequence[str], lots: Lots) -> dict[tuple[str, ...], Fixture]:
        """Go a challenger at a time, so that a worker starts its process once in a sweep."""
        sides = lots.shuffled(self.challengers(names)), lots.shuffled(self.baselines)
        pairs = [tuple(sorted(pair)) for pair in product(*sides)]
        positions = {pair: position for position, pair in enumerate(sorted(pairs))}
        return {
            pair: Fixture(pair, positions[pair], len(pairs), self.games_per_pair, lots)
            for pair in pairs
        }

    def sample(self, names: Sequence[str]) -> list[Sequence[str]]:
        pairs = zip(cycle(self.challengers(names)), cycle(sorted(self.baselines)))
        return list(islice(pairs, len(names)))

    def ranking(self, names: Sequence[str], stored: StoredGames) -> Ranking:
        return Ranking(unplaced=self.baselines)

    def renamed(self, new_name: Callable[[str], str]) -> Self:
        return replace(self, baselines=frozenset(map(new_name, self.baselines)))

    def to_json(self) -> dict[str, Any]:
        return {"baselines": sorted(self.baselines)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any], **shared: Any) -> Self:
        return cls(baselines=frozenset(data["baselines"]), **shared)
