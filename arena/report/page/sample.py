"""The order in which games get a replay. However few fit on the page, they are a fair sample."""

import heapq
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, count, islice
from random import Random

from arena.results.storage.saved_run import Outcome

Lineup = tuple[str, ...]
Players = frozenset[str]
_LINEUPS_COMPARED = 100


def in_order(games: Sequence[Outcome], taken: Collection[int]) -> Iterator[Outcome]:
    """Yield the games that are not `taken`, alternating between forfeits and an even sample."""
    sample = _Sample(games, taken)
    sources = deque([_forfeits(games), sample.evenly()])
    while sources:
        source = sources.popleft()
        if game := next(filter(sample.take, source), None):
            yield game
            sources.append(source)


def _forfeits(games: Sequence[Outcome]) -> Iterator[Outcome]:
    """Yield each player's first forfeit of each kind, then the second ones, and so on."""
    seen, numbered = Counter[tuple[str, str]](), []
    for game in sorted(game for game in games if game.forfeits):
        for forfeit in game.forfeits:
            kind = game.players[forfeit.seat], forfeit.termination
            seen[kind] += 1
            numbered.append((seen[kind], game))
    return (game for _, game in sorted(numbered))


class _Sample:
    """Counts the games taken so far: of each set of players, each player, and each of its seats."""

    def __init__(self, games: Sequence[Outcome], taken: Collection[int]) -> None:
        self._taken: set[int] = set()
        self._by_set = Counter[Players]()
        self._by_player = Counter[str]()
        self._by_seat = Counter[tuple[int, str]]()
        self._waiting: dict[Players, dict[Lineup, deque[Outcome]]] = defaultdict(dict)
        for game in games:
            if game.game in taken:
                self.take(game)
            else:
                lineups = self._waiting[frozenset(game.players)]
                lineups.setdefault(game.players, deque()).append(game)

    def take(self, game: Outcome) -> bool:
        """Count the game, and say whether it is new."""
        if game.game in self._taken:
            return False
        self._taken.add(game.game)
        self._by_set[frozenset(game.players)] += 1
        self._by_player.update(game.players)
        self._by_seat.update(enumerate(game.players))
        return True

    def evenly(self) -> Iterator[Outcome]:
        """Offer a game of every set of players before a second of any, and so on."""
        for level in count():
            if not self._waiting:
                return
            sets = [players for players in self._waiting if self._by_set[players] <= level]
            Random(level).shuffle(sets)  # Only the first few are compared.
            yield from self._one_of_each(sets)

    def _one_of_each(self, sets: list[Players]) -> Iterator[Outcome]:
        """The player with the fewest games goes next, in the lineup that has been seen least."""
        open_sets: dict[str, dict[Players, None]] = defaultdict(dict)
        for players in sets:
            for name in players:
                open_sets[name][players] = None
        queue = sorted((self._by_player[name], name) for name in open_sets)
        while queue:
            games, name = heapq.heappop(queue)
            if games == self._by_player[name] and open_sets[name]:
                lineups = chain.from_iterable(self._waiting[players] for players in open_sets[name])
                lineup = min(islice(lineups, _LINEUPS_COMPARED), key=self._times_seen)
                for seated in lineup:
                    del open_sets[seated][frozenset(lineup)]
                yield self._next_game(lineup)
            if open_sets[name]:
                heapq.heappush(queue, (self._by_player[name], name))

    def _times_seen(self, lineup: Lineup) -> int:
        return sum(map(self._by_seat.__getitem__, enumerate(lineup)))

    def _next_game(self, lineup: Lineup) -> Outcome:
        lineups = self._waiting[frozenset(lineup)]
        game = lineups[lineup].popleft()
        if not lineups[lineup]:
            del lineups[lineup]
        if not lineups:
            del self._waiting[frozenset(lineup)]
        return game
