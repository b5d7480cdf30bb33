"""A format played out with simulated results, so that the true order of the players is known."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from random import Random

from arena.tournament.formats.base import Format
from arena.tournament.formats.blocks import Pairing
from arena.tournament.formats.matches import GameDigest, Totals
from arena.tournament.statistics.evidence import Evidence

Play = Callable[[tuple[str, ...]], tuple[float, ...]]
"""Gives the points of one game, in seat order."""


class SimulatedRun:
    """Stands in for `SavedRun`. A game's scores are its points. None is a repeat or a forfeit."""

    secret = ""

    def __init__(self, kind: Format, names: Sequence[str], play: Play) -> None:
        self.names = names
        self.format = kind.for_field(names, len(names), print)
        self.games: dict[int, tuple[Pairing, tuple[float, ...]]] = {}
        self.count = 0
        while not self.format.is_done(names, self):
            for block in list(self.format.next_blocks(names, self)):
                self.games |= {each.game: (each, play(each.players)) for each in sorted(block)}
            self.count = len(self.games)

    def digests(self) -> Iterator[GameDigest]:
        for number, (pairing, points) in sorted(self.games.items()):
            yield GameDigest(pairing.players, points, points, moves=0, deal=number, play=0)

    def evidence(self, last_game: int) -> Evidence:
        return Evidence()

    def totals(self, games: range) -> Iterator[Totals]:
        by_lineup: dict[tuple[str, ...], list[tuple[float, ...]]] = {}
        for pairing, points in filter(None, map(self.games.get, games)):
            by_lineup.setdefault(pairing.players, []).append(points)
        for players, results in by_lineup.items():
            sums = tuple(map(sum, zip(*results, strict=True)))
            yield Totals(players, len(results), sums, sums, (0,) * len(players))

    def order(self) -> list[str]:
        """Return the players as the format ranks them, or else by their points."""
        merit = self.format.ranking(self.names, self).merit
        points = dict.fromkeys(self.names, 0.0)
        for totals in self.totals(range(1, self.count + 1)):
            for name, value in zip(totals.players, totals.points, strict=True):
                points[name] += value
        return sorted(self.names, key=lambda n: merit[n] if merit else (points[n],), reverse=True)


def by_elo(ratings: Mapping[str, float], rng: Random) -> Play:
    """Return games between two in which the odds are those of these ratings."""

    def play(players: tuple[str, ...]) -> tuple[float, ...]:
        lead = ratings[players[0]] - ratings[players[1]]
        return (1.0, 0.0) if rng.random() < 1 / (1 + 10 ** (-lead / 400)) else (0.0, 1.0)

    return play
