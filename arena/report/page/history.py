"""A ladder's history on its page: each player's movement, and a plot of the places."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

_MAX_EDITIONS = 40


class Entry(NamedTuple):
    """A row of history.csv."""

    edition: int
    time: str
    player: str
    place: int | None
    points: float
    elo: float | None


class Line(NamedTuple):
    player: str
    path: str
    """In SVG, with 100 units across the editions and one for each row."""
    places: Sequence[int | None]


def movement(history: Sequence[Entry], ranking: Sequence[str]) -> list[str]:
    """Return the places that each player has won or lost since the edition before."""
    latest = history[-1].edition
    now = {entry.player: entry.place for entry in history if entry.edition == latest}
    before = {entry.player: entry.place for entry in history if entry.edition == latest - 1}

    def change(name: str) -> str:
        if not (place := now[name]):
            return ""
        if not (former := before.get(name)):
            return "new"
        if former == place:
            return "–"
        return f"▲ {former - place}" if former > place else f"▼ {place - former}"

    return list(map(change, ranking))


def plot(history: Sequence[Entry]) -> dict[str, Any]:
    """Return a line for each player who has a place now."""
    first = max(history[-1].edition - _MAX_EDITIONS + 1, 1)
    shown = [entry for entry in history if entry.edition >= first and entry.place]
    width = history[-1].edition - first
    steps: dict[str, list[str]] = defaultdict(list)
    past: dict[str, list[Entry]] = defaultdict(list)
    latest: list[Entry] = []
    for edition, entries in groupby(shown, key=lambda entry: entry.edition):
        latest = list(entries)
        for row, entry in enumerate(latest):
            x, own = (edition - first) / width if width else 1, past[entry.player]
            verb = "L" if own and own[-1].edition == edition - 1 else "M"
            steps[entry.player].append(f"{verb}{100 * x:.4g} {row + 0.5}h0")
            own.append(entry)
    names = [entry.player for entry in latest]
    return {
        "lines": [Line(n, "".join(steps[n]), [entry.place for entry in past[n]]) for n in names],
        "rows": max(Counter(entry.edition for entry in shown).values()),
        "first": shown[0],
        "last": history[-1],
    }
