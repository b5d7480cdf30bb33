"""The round robin: every set of as many players as there are seats plays equally many games."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, combinations_with_replacement, pairwise, product
from math import comb
from typing import ClassVar, NamedTuple

from arena.tournament.formats.base import Format, Numbering, StoredGames
from arena.tournament.formats.blocks import Block, Fixture, Pairing, sweeps
from arena.tournament.formats.lots import Lots

_PLAYERS_AT_A_TIME = 32
"""A worker can keep about this many processes, and starting one costs as much as several games."""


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
            for in_circle in _balanced_sets(len(names), self.seats):
                chosen = sorted(circle[place] for place in in_circle)
                yield self._fixture(names, chosen, lots).block(rounds)

    def _fixture(self, names: Sequence[str], chosen: Sequence[int], lots: Lots) -> Fixture:
        players, sets = [names[place] for place in chosen], comb(len(names), self.seats)
        return Fixture(players, _set_index(chosen, len(names)), sets, self.games_per_pair, lots)

    def _first_sweep(self, names: Sequence[str]) -> int:
        """Return the first sweep's rounds, such that everyone plays in the run's first 10%."""
        rounds = self.max_games(names) // (12 * len(names))
        return max(rounds - rounds % self.seats, 1)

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


class _Pattern(NamedTuple):
    offsets: tuple[int, ...]
    turns: int
    """After this many steps it repeats itself, which a symmetric pattern does early."""


def _balanced_sets(players: int, seats: int) -> Iterator[list[int]]:
    """Yield every set of players once, so that all have about as many games at any time.

    The players stand in a circle. A pattern is a set of offsets, such as (0, 3), and turning it
    once around the circle gives everyone the same number of games. The first pattern joins
    neighbors, which connects the field, so that a stopped run rates everyone. Beyond the 64
    processes that a worker keeps, this starts more of them than playing group against group would.
    """
    for batch in _batches(players, seats):
        for step in range(players):
            for offsets, turns in batch:
                if step < turns:
                    yield [(offset + step) % players for offset in offsets]


def _batches(players: int, seats: int) -> Iterator[list[_Pattern]]:
    """Group the patterns that turn together, so that a large field seldom restarts a process.

    A batch at most triples the games so far, and the first one is at most 5% of the run.
    """
    batch: list[_Pattern] = []
    offsets: set[int] = set()
    done = 0
    for pattern in _patterns(players, seats):
        size = max(2 * done, players // 40, 1) if players > _PLAYERS_AT_A_TIME else 1
        if len(batch) == size or len(offsets.union(pattern.offsets)) > _PLAYERS_AT_A_TIME:
            yield batch
            done, batch, offsets = done + len(batch), [], set()
        batch.append(pattern)
        offsets.update(pattern.offsets)
    yield batch


def _patterns(players: int, seats: int) -> Iterator[_Pattern]:
    """Of the patterns that turn into one another, yield the one whose gaps sort first."""
    for others in _sets_by_group(range(1, players), seats - 1):
        gaps = [after - before for before, after in pairwise((0, *others, players))]
        turned = [gaps[start:] + gaps[:start] for start in range(seats)]
        if gaps == min(turned):
            yield _Pattern((0, *others), players // turned.count(gaps))


def _sets_by_group(offsets: range, count: int) -> Iterator[tuple[int, ...]]:
    """Yield all combinations, such that those in a row draw on few offsets."""
    size = (_PLAYERS_AT_A_TIME - 1) // count
    groups = [offsets[start : start + size] for start in range(0, len(offsets), size)]
    for chosen_groups in combinations_with_replacement(groups, count):
        parts = (combinations(group, taken) for group, taken in Counter(chosen_groups).items())
        yield from (tuple(chain(*chosen)) for chosen in product(*parts))
