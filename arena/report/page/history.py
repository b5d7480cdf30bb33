"""A ladder's history on its page: each player's movement, and a plot of the places."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

from arena.results.wording.layout import Column

_MAX_EDITIONS, _MAX_ROWS = 40, 30


class Entry(NamedTuple):
    """A row of history.csv."""

    edition: int
    time: str
    player: str
    place: int | None
    points: float
    elo: float | None


def movement(history: Sequence[Entry], ranking: Sequence[str]) -> Column:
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

    return Column("Change", list(map(change, ranking)))


def plot(history: Sequence[Entry]) -> dict[str, Any]:
    """Return an SVG path for each of the top players, with a unit for each edition and row."""
    first = max(history[-1].edition - _MAX_EDITIONS + 1, 1)
    shown = [entry for entry in history if entry.edition >= first and entry.place]
    width = history[-1].edition - first
    steps: dict[str, list[str]] = defaultdict(list)
    last_seen: dict[str, int] = {}
    latest: list[Entry] = []
    for edition, entries in groupby(shown, key=lambda entry: entry.edition):
        latest = list(entries)
        for row, entry in enumerate(latest):
            x = (edition - first) / width if width else 1
            verb = "L" if last_seen.get(entry.player) == edition - 1 else "M"
            steps[entry.player].append(f"{verb}{100 * x:.4g} {row + 0.5}h0")
            last_seen[entry.player] = edition
    return {
        "lines": [(entry, "".join(steps[entry.player])) for entry in latest[:_MAX_ROWS]],
        "rows": min(max(Counter(entry.edition for entry in shown).values()), _MAX_ROWS),
        "is_cropped": len(latest) > _MAX_ROWS,
        "first": shown[0],
        "last": history[-1],
    }
