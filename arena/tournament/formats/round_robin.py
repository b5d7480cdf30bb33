"""The round robin: every set of as many players as there are seats plays equally many games."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import comb
from typing import ClassVar

from arena.tournament.formats.balanced_order import balanced_sets
from arena.tournament.formats.base import Format, Numbering, StoredGames
from arena.tournament.formats.blocks import Block, Fixture, Pairing, sweeps
from arena.tournament.formats.lots import Lots


@dataclass(frozen=True)
class RoundRobin(Format):
    """Games are numbered round by round, with the sets of players in name order."""

    name: ClassVar[str] = "round_robin"

    def max_games(self, names: Sequence[str]) -> int:
        return comb(len(names), self.seats) * self.games_per_pair

    def next_blocks(self, names: Sequence[str], stored: StoredGames) -> Iterator[Block]:
        """Sweep through all sets a few rounds at a time, so a stopped run is nearly balanced."""
        places, lots = {name: place for place, name in enumerate(names)}, self.lots(names, stored)
        circle = [places[name] for name in lots.shuffled(names)]
        for rounds in sweeps(self.games_per_pair, self._first_sweep(names)):
            for in_circle in balanced_sets(len(names), self.seats):
                chosen = sorted(circle[place] for place in in_circle)
                yield self._fixture(names, chosen, lots).block(rounds)

    def _fixture(self, names: Sequence[str], chosen: Sequence[int], lots: Lots) -> Fixture:
        players, sets = [names[place] for place in chosen], comb(len(names), self.seats)
        return Fixture(players, _set_index(chosen, len(names)), sets, self.games_per_pair, lots)

    def _first_sweep(self, names: Sequence[str]) -> int:
        """Return how many rounds of one set for each player fit well within a tenth of the run."""
        rounds = self.max_games(names) // (12 * len(names))
        return rounds - rounds % self.seats or 1

    def numbering(self, names: Sequence[str], stored: StoredGames) -> Numbering:
        places, lots = {name: place for place, name in enumerate(names)}, self.lots(names, stored)

        def number(pairing: Pairing) -> int | None:
            chosen = sorted(places[name] for name in pairing.players if name in places)
            if len(chosen) < self.seats:
                return None
            return self._fixture(names, chosen, lots).number(pairing)

        return number


def _set_index(chosen: Sequence[int], players: int) -> int:
    """Return where these ascending places come in `combinations(range(players), len(chosen))`."""
    later = sum(comb(players - 1 - place, len(chosen) - i) for i, place in enumerate(chosen))
    return comb(players, len(chosen)) - 1 - later
