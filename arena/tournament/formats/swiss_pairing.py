"""Pairing one Swiss round. A player is its place in the ranking, counted from 0.

Pairing is greedy, with repairs. Late in a long tournament, even the best matching of a round can
lead to a dead end, so a matching library would not be enough. A round is then accepted only if a
seeded random search finds a schedule for all later rounds.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import count, islice
from random import Random

from arena.errors import ArenaError

Met = Sequence[set[int]]
"""The players whom each player has met."""
Pairs = list[tuple[int, int]]

_ATTEMPTS = 20
_LAST_ATTEMPTS = 2000  # Fields of 6 to 32 that played every possible round needed 20 at most.
_CANDIDATES = 8


def pair_round(met: Met, later_rounds: int, has_bye: bool) -> Pairs:
    """Pair near neighbors with no rematch, such that the later rounds need none either.

    With `has_bye`, the last player stands for the bye, so nobody can get that twice.
    """
    size = len(met)
    pairs = _match(range(size), met, first=size - 1 if has_bye else 0)
    # While everyone has half the field left to meet, `_match` cannot fail (Dirac's condition).
    if pairs and len(met[0]) + 1 + later_rounds <= size // 2:
        return pairs
    if pairs:
        met_then = [set(opponents) for opponents in met]
        _add_meetings(met_then, pairs)
        attempts = islice(_schedules(met_then, later_rounds), _ATTEMPTS)
        if any(schedule is not None for schedule in attempts):
            return pairs
    # These pairs may lead to a dead end. The previous round checked that some schedule exists.
    attempts = islice(_schedules(met, 1 + later_rounds), _LAST_ATTEMPTS)
    if not (schedule := next(filter(None, attempts), None)):
        raise ArenaError(
            "No way was found to pair the remaining Swiss rounds without a rematch. Lower rounds, "
            'or use format = "round_robin", and keep the games with --reuse.'
        )
    return min(schedule, key=lambda pairs: sum((one - two) ** 2 for one, two in pairs))


def _schedules(met: Met, rounds: int) -> Iterator[list[Pairs] | None]:
    """Try again and again to pair this many rounds at random. A failed attempt yields `None`."""
    order = list(range(len(met)))
    for attempt in count():
        rng, so_far = Random(attempt), [set(opponents) for opponents in met]
        schedule: list[Pairs] = []
        while len(schedule) < rounds:
            rng.shuffle(order)
            if not (pairs := _match(order, so_far)):
                break
            schedule.append(pairs)
            _add_meetings(so_far, pairs)
        yield schedule if len(schedule) == rounds else None


def _add_meetings(met: Met, pairs: Pairs) -> None:
    for one, two in pairs:
        met[one].add(two)
        met[two].add(one)


def _match(order: Sequence[int], met: Met, first: int = 0) -> Pairs | None:
    """Give each player the nearest in `order` who is free, starting with the one at `first`."""
    places = {player: place for place, player in enumerate(order)}

    def candidates(player: int) -> Iterator[int]:
        for distance in range(1, len(order)):
            for place in (places[player] + distance, places[player] - distance):
                if 0 <= place < len(order) and order[place] not in met[player]:
                    yield order[place]

    def augment(start: int) -> bool:
        """Find `start` a partner, if need be through a short chain of players who change theirs."""
        seen, chains = {start}, deque([[start]])
        while chains:
            chain = chains.popleft()
            for other in candidates(chain[-1]):
                if other in chain:
                    continue
                if other not in partners:
                    for one, two in zip(chain[::2], [*chain[1::2], other], strict=True):
                        partners[one], partners[two] = two, one
                    return True
                if partners[other] not in seen:
                    seen.add(partners[other])
                    chains.append([*chain, other, partners[other]])
        return False

    partners: dict[int, int] = {}
    for player in (order[first], *order):
        if player not in partners and not augment(player):
            return None
    return sorted((one, two) for one, two in partners.items() if one < two)


def seat_tables(players: Sequence[int], met: Met, seats: int) -> list[list[int]]:
    """Fill tables from the top, each with the near players who have met least.

    With more than two seats, a schedule with no rematch seldom exists.
    """
    waiting, tables = list(players), []
    while waiting:
        table = [waiting.pop(0)]
        while len(table) < seats:
            near = waiting[: _CANDIDATES * seats]
            table.append(min(near, key=lambda player: len(met[player].intersection(table))))
            waiting.remove(table[-1])
        tables.append(table)
    return tables
