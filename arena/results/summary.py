"""The tables that sum a run up, computed once for the reports and `Results` alike."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import pandas as pd

from arena.analysis import standings
from arena.analysis.standings import CloseCall
from arena.game import Termination
from arena.storage.saved_run import SavedRun


class Summary:
    """A saved run with its summary frames. They come from SQL totals, so memory stays flat."""

    def __init__(self, run: SavedRun) -> None:
        self.run = run

    @cached_property
    def standings(self) -> pd.DataFrame:
        return standings.standings(self._totals, self.run.spec.names)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        return standings.pairs(self._totals, self.run.spec.names)

    @cached_property
    def seats(self) -> pd.DataFrame:
        return standings.seats(self._totals, self.run.spec.seats)

    @cached_property
    def timing(self) -> pd.DataFrame:
        return standings.timing(self._totals, self.run.spec.names)

    @cached_property
    def close_calls(self) -> list[CloseCall]:
        return standings.close_calls(self._totals, self.standings["player"].tolist())

    @property
    def title(self) -> str:
        run = self.run
        games = f"{run.count:,} games"
        if not run.is_complete:
            games = f"incomplete, {run.count:,} of {run.planned_games:,} games"
        return f"{run.spec.name}: {len(run.spec.names)} players, {games}"

    @cached_property
    def _totals(self) -> pd.DataFrame:
        return typed_frame(self.run, self.run.totals(), standings.TOTALS)


def typed_frame(
    run: SavedRun, rows: Iterable[tuple[Any, ...]], columns: Mapping[str, str]
) -> pd.DataFrame:
    """Return a frame with these dtypes: pandas's own, or player, seat, termination or score."""
    frame = pd.DataFrame(list(rows), columns=list(columns), dtype=object)
    scores = [name for name, dtype in columns.items() if dtype == "score"]
    all_whole = bool((frame[scores].astype("float64") % 1 == 0).all(axis=None))
    dtypes = {
        "player": pd.CategoricalDtype(sorted(player.name for player in run.spec.players)),
        "seat": pd.CategoricalDtype(list(run.spec.seats)),
        "termination": pd.CategoricalDtype([kind.value for kind in Termination]),
        "score": "int64" if all_whole else "float64",
    }
    return frame.astype({name: dtypes.get(kind, kind) for name, kind in columns.items()})
