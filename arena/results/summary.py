"""The tables that sum a run up, computed once for the reports and `Results` alike."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice, pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from arena.analysis import standings
from arena.analysis.bradley_terry import Array, Finishes, Fit
from arena.analysis.circles import clear_wins, separate_circles
from arena.analysis.leads import Lead, rating_leads
from arena.analysis.mean_scores import Lineups, MeanScores, mean_scores
from arena.formats.base import Ranking
from arena.formats.matches import Match
from arena.results.typed_frames import typed_frame
from arena.storage.saved_run import SavedRun
from arena.text import counted

_GAMES_AT_A_TIME = 10_000
_MAX_CIRCLES = 3


def planned_games(run: SavedRun) -> str:
    """Return the total of an incomplete run's games, as it follows "300 of"."""
    return f"{'at most ' * run.spec.format.stops_early}{run.planned_games:,}"


class Summary:
    """A saved run with its summary frames. They come from SQL totals, so memory stays flat."""

    def __init__(self, run: SavedRun) -> None:
        self.run = run

    @cached_property
    def standings(self) -> pd.DataFrame:
        return standings.with_leads(self._ranked, list(self.leads.values()))

    @cached_property
    def _ranked(self) -> pd.DataFrame:
        ranking, totals = self.ranking, (self._seat_totals, self._pair_totals)
        table = standings.standings(
            *totals, self._model, self.mean_scores, ranking.bye_points, self.anchor
        )
        rank_by = self.run.spec.rank_by
        if ranking.by_rating and rank_by == "wins" and self._model:
            rank_by = "rating"
        merit = ranking.merit or standings.usual_merit(table, rank_by, ranking.forfeits_break_ties)
        return standings.with_places(table, merit, ranking.unplaced)

    @cached_property
    def ranking(self) -> Ranking:
        return self.run.spec.format.ranking(self.run.spec.names, self.run)

    @cached_property
    def matches(self) -> list[Match] | None:
        return self.run.spec.format.matches(self.run.spec.names, self.run)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        return standings.pairs(self._pair_totals, self.run.spec.names)

    @cached_property
    def met_pairs(self) -> pd.DataFrame:
        """The rows of `pairs` that have games. In a large field they may be far fewer."""
        return standings.pairs(self._pair_totals)

    @cached_property
    def seats(self) -> pd.DataFrame:
        return standings.seats(self._seat_totals, self.run.spec.seats)

    @cached_property
    def timing(self) -> pd.DataFrame:
        return standings.timing(self._seat_totals, self.run.spec.names)

    @cached_property
    def leads(self) -> dict[tuple[str, str], Lead]:
        """For each two neighbors among those with a place, from the top down, the first's lead."""
        placed = self._ranked.dropna(subset="place")["player"].tolist()
        neighbors = list(pairwise(placed))
        if self.run.spec.rank_by == "score":
            return {pair: self.mean_scores.lead(*pair) for pair in neighbors}
        if not self._model:
            return dict.fromkeys(neighbors, Lead())
        return dict(zip(neighbors, rating_leads(self._model, placed), strict=True))

    @cached_property
    def close_calls(self) -> dict[tuple[str, str], Lead]:
        """The leads that are not significant."""
        return {pair: lead for pair, lead in self.leads.items() if not lead.is_significant}

    @property
    def anchor(self) -> str | None:
        """The player at 0 Elo. Until the run's anchor has a rating, zero is the field's mean."""
        anchor = self.run.spec.anchor
        return anchor if self._model and anchor in self._model.names else None

    @cached_property
    def rating_bounds(self) -> set[str]:
        """The players whose rating is only a bound."""
        return set(self._model.bounds(self.anchor)) if self._model else set()

    @cached_property
    def circles(self) -> list[list[str]]:
        """The highest few groups in which each player clearly beats the next, all the way round."""
        ranking, totals = self._ranked["player"].tolist(), self._pair_totals
        beats = clear_wins(standings.matrix(totals, ranking, totals["wins"]))
        return [[ranking[n] for n in circle] for circle in separate_circles(beats, _MAX_CIRCLES)]

    @cached_property
    def mean_scores(self) -> MeanScores:
        seats = len(self.run.spec.seats)
        players, sums = self._as_arrays(
            self.run.lineup_totals(), self.run.spec.names, 1 + seats + seats**2
        )
        games, scores, products = sums[:, 0], sums[:, 1 : 1 + seats], sums[:, 1 + seats :]
        lineups = Lineups(players, games, scores, products.reshape(-1, seats, seats))
        return mean_scores(self.run.spec.names, lineups)

    @property
    def title(self) -> str:
        run = self.run
        games = counted(run.count, "game")
        if not run.is_complete:
            games = f"incomplete, {run.count:,} of {planned_games(run)} games"
        return f"{run.spec.name}: {len(run.spec.names)} players, {games}"

    @cached_property
    def _model(self) -> Fit | None:
        model = standings.rating_model(self._pair_totals, self.run.spec.names)
        if model and len(self.run.spec.seats) > 2:
            return model.clustered(self._finishes(model.names))
        return model

    def _finishes(self, names: list[str]) -> Iterator[Finishes]:
        rows = self.run.finishes()
        while some := list(islice(rows, _GAMES_AT_A_TIME)):
            yield Finishes(*self._as_arrays(some, names, len(self.run.spec.seats)))

    def _as_arrays(
        self, rows: Iterable[tuple[Any, ...]], names: list[str], numbers: int
    ) -> tuple[NDArray[np.intp], Array]:
        """Split rows of a name for each seat and then some numbers. A name becomes its index."""
        seats = len(self.run.spec.seats)
        index = {name: place for place, name in enumerate(names)}
        coded = ((*map(index.get, row[:seats]), *row[seats:]) for row in rows)
        table: Any = np.fromiter(coded, np.dtype((float, seats + numbers)))
        return table[:, :seats].astype(np.intp), table[:, seats:]

    @cached_property
    def _seat_totals(self) -> pd.DataFrame:
        return typed_frame(self.run, self.run.seat_totals(), standings.SEAT_TOTALS)

    @cached_property
    def _pair_totals(self) -> pd.DataFrame:
        return typed_frame(self.run, self.run.pair_totals(), standings.PAIR_TOTALS)
