"""The tables that sum a run up, computed once for the reports and `Results` alike."""

from functools import cached_property

import pandas as pd

from arena.analysis import standings
from arena.analysis.bradley_terry import Fit
from arena.analysis.standings import CloseCall
from arena.results.typed_frames import typed_frame
from arena.storage.saved_run import SavedRun


class Summary:
    """A saved run with its summary frames. They come from SQL totals, so memory stays flat."""

    def __init__(self, run: SavedRun) -> None:
        self.run = run

    @cached_property
    def standings(self) -> pd.DataFrame:
        return standings.standings(self._totals, self.run.spec.names, self._model)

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
        return standings.close_calls(self._model, self.standings["player"].tolist())

    @property
    def title(self) -> str:
        run = self.run
        games = f"{run.count:,} games"
        if not run.is_complete:
            games = f"incomplete, {run.count:,} of {run.planned_games:,} games"
        return f"{run.spec.name}: {len(run.spec.names)} players, {games}"

    @cached_property
    def _model(self) -> Fit | None:
        return standings.rating_model(self._totals, self.run.spec.names)

    @cached_property
    def _totals(self) -> pd.DataFrame:
        return typed_frame(self.run, self.run.totals(), standings.TOTALS)
