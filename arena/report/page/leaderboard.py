"""The page's first screen: the podium, and the ranking with no interval or mark."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import pandas as pd

from arena.results.summary import Summary
from arena.results.wording import shown_standings
from arena.results.wording.layout import Layout


class Row(NamedTuple):
    player: str
    place: int | None
    forfeits: int
    figure: str
    """What decides its place, in words, such as "12 points"."""
    bar: float | None
    """The same as a share of the best, in percent."""
    joins: str
    """Has "above" and "below" if it cannot be told apart from that neighbor."""


def rows(summary: Summary, layout: Layout) -> list[Row]:
    table, has_games = summary.standings, summary.run.count > 0
    names, too_close = table["player"].tolist(), layout.too_close if has_games else ()
    above = {behind for ahead, behind in pairwise(names) if ahead in too_close}
    places = [int(place) if has_games and pd.notna(place) else None for place in table["place"]]
    joins = [
        " ".join(side for side, each in (("above", above), ("below", too_close)) if name in each)
        for name in names
    ]
    figures, bars = _figures(summary, layout), _bars(summary, layout)
    return list(map(Row, names, places, table["forfeits"], figures, bars, joins))


def _figures(summary: Summary, layout: Layout) -> list[str]:
    if layout.is_bracket:
        return [""] * len(summary.standings)
    key = shown_standings.deciding_key(summary, layout)
    header, cells, *_ = shown_standings.plain_column(summary, key)
    if key == "points":
        return [f"{cell} {'point' if cell == '1' else 'points'}" for cell in cells]
    return ["" if cell == "-" else f"{header.lower()} {cell}" for cell in cells]


def _bars(summary: Summary, layout: Layout) -> list[float | None]:
    table = summary.standings
    values = table[shown_standings.deciding_key(summary, layout)].where(table["place"].notna())
    low = min(values.min(), 0)
    if layout.is_bracket or not values.max() > low:
        return [None] * len(values)
    return list((100 * (values - low) / (values.max() - low)).fillna(0).round(1))


def by_place(ranking: Sequence[Row]) -> list[list[Row]]:
    """Return the players of each place, from the first down."""
    return [list(tied) for place, tied in groupby(ranking, lambda row: row.place) if place]


def podium(ranking: Sequence[Row]) -> list[list[Row]]:
    return [tied for tied in by_place(ranking) if tied[0].place in (1, 2, 3)]
