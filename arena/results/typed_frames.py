"""Building frames with a run's dtypes from streams of rows."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import pandas as pd

from arena.game import Termination
from arena.results.storage.saved_run import SavedRun
from arena.tournament.formats.matches import Match

# A row takes 10 times as much memory as Python objects as in a frame, so convert it in chunks.
_MIN_CHUNK_ROWS, _CHUNK_SHARE = 1000, 40


def typed_frame(
    run: SavedRun, rows: Iterable[tuple[Any, ...]], columns: Mapping[str, str]
) -> pd.DataFrame:
    """Return a frame with these dtypes: pandas's own, or player, seat, termination, score, note."""
    dtypes: dict[str, Any] = {
        "player": pd.CategoricalDtype(sorted(player.name for player in run.spec.players)),
        "seat": pd.CategoricalDtype(list(run.spec.seats)),
        "termination": pd.CategoricalDtype([kind.value for kind in Termination]),
        "note": object,
    }
    parts: dict[str, list[pd.Series[Any]]] = {name: [] for name in columns}
    remaining, done = iter(rows), 0
    while True:
        size = max(_MIN_CHUNK_ROWS, done // _CHUNK_SHARE)
        chunk = pd.DataFrame(list(islice(remaining, size)), columns=list(columns), dtype=object)
        if len(chunk) or not done:
            for name, kind in columns.items():
                values = chunk[name]
                dtype: Any = _score_dtype(values) if kind == "score" else dtypes.get(kind, kind)
                parts[name].append(values.astype(dtype))
        done += len(chunk)
        if len(chunk) < size:
            break

    frame = {name: _joined(parts.pop(name), kind) for name, kind in columns.items()}
    scores = [name for name, kind in columns.items() if kind == "score"]
    if any(frame[name].dtype == "float64" for name in scores):
        for name in scores:
            frame[name] = frame[name].astype("float64")
    return pd.DataFrame(frame, copy=False)


def _score_dtype(scores: "pd.Series[Any]") -> str:
    numbers = scores.to_numpy("float64")
    return "int64" if ((numbers % 1 == 0) & (abs(numbers) < 2**63)).all() else "float64"


def _joined(parts: "list[pd.Series[Any]]", kind: str) -> "pd.Series[Any]":
    if kind == "category":  # Each part has only the categories that occur in it.
        found = list({value: None for part in parts for value in part.cat.categories})
        dtype = pd.Series(found, dtype=object).astype("category").dtype
        parts = [part.cat.set_categories(dtype.categories) for part in parts]  # type: ignore[union-attr]
    joined = pd.concat(parts, ignore_index=True)
    return joined.convert_dtypes() if kind == "note" else joined


def match_frame(run: SavedRun, matches: Iterable[Match]) -> pd.DataFrame:
    """Columns for a third seat and up go last, followed by the scores if they decide a match."""
    seats = range(1, len(run.spec.seats) + 1)
    first_two, more = seats[:2], seats[2:]
    columns = {
        "stage": "int64",
        **{f"player_{seat}": "player" for seat in first_two},
        "games": "int64",
        **{f"points_{seat}": "float64" for seat in first_two},
        "winner": "player",
        **{f"player_{seat}": "player" for seat in more},
        **{f"points_{seat}": "float64" for seat in more},
        **{f"score_{seat}": "float64" for seat in seats if run.spec.rank_by == "score"},
    }

    def row(match: Match) -> tuple[Any, ...]:
        values: dict[str, Any] = match._asdict()
        for seat, own in enumerate(zip(match.players, match.points, match.scores, strict=True), 1):
            values |= zip((f"player_{seat}", f"points_{seat}", f"score_{seat}"), own, strict=True)
        return tuple(map(values.get, columns))

    return typed_frame(run, map(row, matches), columns)
