"""`matches.csv` and `Results.matches`."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from arena.results.storage.saved_run import SavedRun
from arena.results.typed_frames import typed_frame
from arena.tournament.formats.matches import Match


def match_frame(run: SavedRun, matches: Iterable[Match]) -> pd.DataFrame:
    """More seats add their columns at the end, and so do scores where they decide a match."""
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
