"""The queries that find a store's repeated games and its pairs."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

from arena.results.storage.schema import for_seats
from arena.tournament.statistics.evidence import Evidence, Meeting, PairResults
from arena.tournament.statistics.repeats import Repeats, repeats_matter

Rows = Callable[[str], Iterator[Any]]
"""Runs a query on the table `stored`."""

# A row for each whole pair, with its players in name order. Points are those of `one`.
_PAIRS = """SELECT min(player_1, player_2) AS one, max(player_1, player_2) AS two,
    total(iif(player_1 < player_2, points_1, 0)) AS as_first,
    total(iif(player_1 < player_2, 0, points_2)) AS as_second,
    total(iif(player_1 < player_2, score_1, score_2)) AS score_1,
    total(iif(player_1 < player_2, score_2, score_1)) AS score_2,
    total(iif(player_1 < player_2, score_1, -score_2)) AS swing_1,
    total(iif(player_1 < player_2, score_2, -score_1)) AS swing_2
    FROM stored WHERE pair NOTNULL GROUP BY 1, 2, pair HAVING count(*) = 2"""


def read_evidence(rows: Rows, seats: range, rank_by: str) -> Evidence:
    query = "SELECT max(moves), count(pair), count(*) - count(pair) FROM stored"
    [(longest, paired, unpaired)] = rows(query)
    pairs = _pair_results(rows) if paired else {}
    has_chance = _has_chance(rows)
    can_repeat = repeats_matter(has_chance, longest or 0, len(seats))
    measure = "score" if rank_by == "score" else "points"
    repeats = _repeats(rows, seats, measure) if can_repeat else {}
    return Evidence(repeats, pairs, bool(unpaired), has_chance, can_repeat)


def _pair_results(rows: Rows) -> dict[Meeting, PairResults]:
    pairs: dict[Meeting, dict[tuple[float, float], int]] = defaultdict(dict)
    query = f"SELECT one, two, as_first, as_second, count(*) FROM ({_PAIRS}) GROUP BY 1, 2, 3, 4"
    for one, two, as_first, as_second, count in rows(query):
        pairs[one, two][as_first, as_second] = count
    return dict(pairs)


def _has_chance(rows: Rows) -> bool:
    """Two different deals show it, so the query seldom reads more than two games."""
    deals = "SELECT DISTINCT setup FROM stored JOIN plays USING (id) LIMIT 2"
    return len(list(rows(deals))) > 1


def _repeats(rows: Rows, seats: range, measure: str) -> dict[Meeting, Repeats]:
    players, values = for_seats("player_#", seats), for_seats(f"{measure}_# * 1.0 AS x_#", seats)
    distinct = f"""SELECT {players}, {values}, count(*) AS times
        FROM stored JOIN plays USING (id) GROUP BY {players}, hash(plays.moves)"""
    sums = for_seats("total(times * x_#), total(x_#), total(x_# * x_#)", seats)
    query = f"""SELECT {players}, sum(times), count(*), sum(times * times), {sums}
        FROM ({distinct}) GROUP BY {players}"""
    meetings: dict[Meeting, Repeats] = {}
    for row in rows(query):
        lineup, (games, different, squared_times, *by_seat) = row[: len(seats)], row[len(seats) :]
        if (meeting := tuple(sorted(lineup))) not in meetings:
            meetings[meeting] = Repeats(0, 0, 0, *([0.0] * len(seats) for _ in range(3)))
        own = meetings[meeting]
        own.games += games
        own.distinct += different
        own.squared_times += squared_times
        for seat, place in enumerate(map(meeting.index, lineup)):
            own.totals[place] += by_seat[3 * seat]
            own.distinct_totals[place] += by_seat[3 * seat + 1]
            own.distinct_squares[place] += by_seat[3 * seat + 2]
    return {meeting: own for meeting, own in meetings.items() if own.distinct < own.games}


def lineup_totals(rows: Rows, seats: range) -> Iterator[tuple[Any, ...]]:
    """Stream a lineup's players, size and swing, and the sums that `mean_scores.Lineups` holds.

    Scores are measured from the first game's, or their products would round a small spread of
    large scores away.
    """
    origin = "(SELECT score_1 AS origin FROM stored ORDER BY game LIMIT 1)"
    sources = [(for_seats("player_#", seats), 1, "0", "stored WHERE pair ISNULL")]
    if len(seats) == 2:
        swing = "avg(swing_1 * swing_1 + swing_2 * swing_2) / 4"
        sources.append(("one, two", 2, swing, f"({_PAIRS})"))
    for players, size, swing, source in sources:
        scores = [f"(score_{seat + 1} - {size} * origin)" for seat in seats]
        sums = (f"total({term})" for term in [*scores, *map(" * ".join, product(scores, scores))])
        yield from rows(
            f"""SELECT {players}, {size}, {swing}, count(*), {", ".join(sums)}
            FROM {origin} CROSS JOIN {source} GROUP BY {players}"""
        )
