"""A saved run's totals, and the ratings and mean scores that are estimated from them."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from arena.results.storage.saved_run import SavedRun
from arena.results.typed_frames import typed_frame
from arena.tournament.statistics import standings
from arena.tournament.statistics.bradley_terry import Array, Finishes, Fit
from arena.tournament.statistics.evidence import Evidence
from arena.tournament.statistics.mean_scores import Lineups, MeanScores, mean_scores

_GAMES_AT_A_TIME = 10_000
_WEIGHTED_TOTALS = {
    name: "float64" if kind == "int64" else kind for name, kind in standings.PAIR_TOTALS.items()
}


class Estimates:
    """A run's ratings and mean scores. They come from SQL totals, so memory stays flat."""

    def __init__(self, run: SavedRun) -> None:
        self._run = run
        self._names = run.spec.names
        self._seats = len(run.spec.seats)

    def table(self, bye_points: Mapping[str, float]) -> pd.DataFrame:
        """Return the standings in name order, with no places yet."""
        totals = self.seat_totals, self.pair_totals
        return standings.standings(
            *totals, self.model, self.mean_scores, self.evidence, bye_points, self.anchor
        )

    @cached_property
    def seat_totals(self) -> pd.DataFrame:
        return typed_frame(self._run, self._run.seat_totals(), standings.SEAT_TOTALS)

    @cached_property
    def pair_totals(self) -> pd.DataFrame:
        return typed_frame(self._run, self._run.pair_totals(), standings.PAIR_TOTALS)

    @cached_property
    def evidence(self) -> Evidence:
        return self._run.evidence()

    @cached_property
    def weighted_totals(self) -> pd.DataFrame:
        """`pair_totals`, with each game counted as what it is worth as evidence."""
        if not self.evidence:
            return self.pair_totals
        return typed_frame(self._run, self._run.pair_totals(self.evidence), _WEIGHTED_TOTALS)

    @cached_property
    def model(self) -> Fit | None:
        model = standings.rating_model(self.weighted_totals, self._names)
        return model.clustered(self._finishes(model.names)) if model and self._seats > 2 else model

    @property
    def anchor(self) -> str | None:
        """The player at 0 Elo. Until the run's anchor has a rating, zero is the field's mean."""
        anchor = self._run.spec.anchor
        return anchor if self.model and anchor in self.model.names else None

    @cached_property
    def mean_scores(self) -> MeanScores:
        seats = self._seats
        players, weights, sums = self._as_arrays(
            self._run.lineup_totals(), self._names, 3 + seats + seats**2
        )
        (sizes, swings, games), scores = sums[:, :3].T, sums[:, 3 : 3 + seats]
        products = sums[:, 3 + seats :].reshape(-1, seats, seats)
        lineups = Lineups(players, games, scores, products, sizes, swings, weights)
        may_be_one_line = self._run.spec.is_competitive and self.evidence.can_repeat
        return mean_scores(self._names, lineups, may_be_one_line)

    def _finishes(self, names: list[str]) -> Iterator[Finishes]:
        rows = self._run.finishes()
        while some := list(islice(rows, _GAMES_AT_A_TIME)):
            players, weights, values = self._as_arrays(some, names, 2 * self._seats)
            yield Finishes(players, values[:, : self._seats], values[:, self._seats :], weights)

    def _as_arrays(
        self, rows: Iterable[tuple[Any, ...]], names: list[str], numbers: int
    ) -> tuple[NDArray[np.intp], Array, Array]:
        """Split rows of a name for each seat and then some numbers.

        Return the names' indexes, what repeats leave of each row's weight, and the numbers.
        """
        seats, weight = self._seats, self.evidence.repeat_weight
        index = {name: place for place, name in enumerate(names)}
        coded = ((*map(index.get, row[:seats]), weight(row[:seats]), *row[seats:]) for row in rows)
        table: Any = np.fromiter(coded, np.dtype((float, seats + 1 + numbers)))
        return table[:, :seats].astype(np.intp), table[:, seats], table[:, seats + 1 :]
