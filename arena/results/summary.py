"""The tables that sum a run up, computed once for the reports and `Results` alike."""

from functools import cached_property
from itertools import pairwise

import pandas as pd

from arena.referee.stand_in import has_stand_ins
from arena.results.estimates import Estimates
from arena.results.storage.run_kinds import Combined, Excerpt
from arena.results.storage.saved_run import SavedRun
from arena.text import counted
from arena.tournament.formats.base import Ranking
from arena.tournament.formats.matches import Match
from arena.tournament.formats.stages import StagedFormat
from arena.tournament.statistics import standings
from arena.tournament.statistics.circles import clear_wins, separate_circles
from arena.tournament.statistics.evidence import Evidence
from arena.tournament.statistics.leads import Lead, rating_leads
from arena.tournament.statistics.mean_scores import MeanScores

_MAX_CIRCLES = 3


def planned_games(run: SavedRun) -> str:
    """Return the total of an incomplete run's games, as it follows "300 of"."""
    total = f"{run.planned_games:,}"
    return f"at most {total}" if run.spec.format.stops_early else total


class Summary:
    """A saved run with its summary frames."""

    def __init__(self, run: SavedRun, is_practice: bool = False) -> None:
        self.run = run
        self._is_practice = is_practice
        self._all = Estimates(run)

    @property
    def is_final(self) -> bool:
        """Whether anyone has won. A ladder's edition for practice is complete, but not final."""
        return self.run.is_complete and not self._is_practice

    @cached_property
    def standings(self) -> pd.DataFrame:
        return standings.with_leads(self._ranked, list(self.leads.values()))

    @cached_property
    def _ranked(self) -> pd.DataFrame:
        ranking, last = self.ranking, self.always_forfeiting
        table = deciding = self._all.table(ranking.bye_points)
        if self.sets_games_aside:
            table, deciding = self._with_games_set_aside(table)
        rank_by = self.run.spec.rank_by
        if ranking.by_rating and rank_by == "wins" and self._shown.model:
            rank_by, deciding = "rating", table
        merit = ranking.merit or standings.usual_merit(deciding, rank_by)
        forfeits = dict(zip(deciding["player"], deciding["forfeits"], strict=True))
        return standings.with_places(table, merit, forfeits, last, ranking.unplaced)

    def _with_games_set_aside(self, table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return the standings to show, and those that decide the places."""
        others = self._without_forfeiting.table(self.ranking.bye_points)
        is_last = table["player"].isin(list(self.always_forfeiting))
        deciding = pd.concat([others[~is_last], table[is_last]]).sort_index()
        if self._shown is self._all:
            return table, deciding
        # Their ratings come from other games than the rest, and would not compare.
        deciding.loc[is_last, ["elo", "elo_low", "elo_high"]] = float("nan")
        return deciding, deciding

    @cached_property
    def always_forfeiting(self) -> set[str]:
        """The players who forfeited every game, unless some other player has met only them."""
        totals = self._all.seat_totals
        if not (totals["forfeits"].any() and (players := self._forfeiting)):
            return set()
        others = set(totals["player"]) - players
        have_games = set(self._without_forfeiting.seat_totals["player"])
        return players if others and others == have_games else set()

    @property
    def sets_games_aside(self) -> bool:
        """Whether the others are placed without their games against those who always forfeit."""
        return bool(self.always_forfeiting) and self.ranking.merit is None

    @cached_property
    def _forfeiting(self) -> set[str]:
        return self.run.always_forfeiting()

    @cached_property
    def _without_forfeiting(self) -> Estimates:
        return Estimates(self.run.without(self._forfeiting))

    @property
    def _shown(self) -> Estimates:
        """Leave out the games set aside if a stand-in played: its results favor some players."""
        spec = self.run.spec
        is_skewed = self.sets_games_aside and has_stand_ins(len(spec.seats), spec.rank_by)
        return self._without_forfeiting if is_skewed else self._all

    @cached_property
    def ranking(self) -> Ranking:
        spec = self.run.spec
        if isinstance(spec.kind, Excerpt):
            return Ranking(unplaced=spec.names)
        if isinstance(spec.kind, Combined):
            return Ranking(by_rating=True)
        return spec.format.ranking(spec.names, self.run)

    @cached_property
    def matches(self) -> list[Match] | None:
        spec = self.run.spec
        if isinstance(spec.format, StagedFormat):
            return spec.format.matches(spec.names, self.run)
        return None

    @cached_property
    def pairs(self) -> pd.DataFrame:
        return standings.pairs(self._all.pair_totals, self.run.spec.names)

    @cached_property
    def met_pairs(self) -> pd.DataFrame:
        """The rows of `pairs` that have games. In a large field they may be far fewer."""
        return standings.pairs(self._all.pair_totals)

    @cached_property
    def seats(self) -> pd.DataFrame:
        return standings.seats(self._all.seat_totals, self.run.spec.seats, self.run.draws())

    @cached_property
    def timing(self) -> pd.DataFrame:
        return standings.timing(self._all.seat_totals, self.run.spec.names)

    def games_of(self, player: str) -> int:
        """Count all of a player's games, also any that its row of the standings leaves out."""
        return self._games[player]

    @cached_property
    def _games(self) -> dict[str, int]:
        games = self._all.seat_totals.groupby("player", observed=False)["games"].sum()
        return dict(zip(games.index, games.tolist(), strict=True))

    @cached_property
    def contenders(self) -> pd.DataFrame:
        """The rows of the standings whose order the games decide."""
        placed = self._ranked.dropna(subset="place")
        return placed[~placed["player"].isin(list(self.always_forfeiting))]

    @cached_property
    def leads(self) -> dict[tuple[str, str], Lead]:
        """For each two neighbors among the contenders, from the top down, the first's lead."""
        names, model = self.contenders["player"].tolist(), self._shown.model
        neighbors = list(pairwise(names))
        if self.run.spec.rank_by == "score":
            return {pair: self.mean_scores.lead(*pair) for pair in neighbors}
        if not model:
            return dict.fromkeys(neighbors, Lead())
        return dict(zip(neighbors, rating_leads(model, names), strict=True))

    @cached_property
    def close_calls(self) -> dict[tuple[str, str], Lead]:
        """The leads that more games could confirm or reverse."""
        return {
            pair: lead
            for pair, lead in self.leads.items()
            if not (lead.is_significant or lead.is_exact_tie)
        }

    @cached_property
    def could_be_luck(self) -> set[str]:
        """The players who are neither clearly ahead of the next nor, by rating, clearly behind."""
        return {ahead for (ahead, _), lead in self.close_calls.items() if not lead.high < 0}

    @property
    def evidence(self) -> Evidence:
        return self._all.evidence

    @property
    def repeats(self) -> tuple[int, int]:
        """The number of repeats and of all games, without the players who always forfeit."""
        source = self._without_forfeiting if self.always_forfeiting else self._all
        games = source.seat_totals["games"].sum() // len(self.run.spec.seats)
        return source.evidence.repeated_games, int(games)

    @property
    def mean_scores(self) -> MeanScores:
        return self._shown.mean_scores

    @property
    def anchor(self) -> str | None:
        return self._shown.anchor

    @cached_property
    def rating_bounds(self) -> set[str]:
        """The players whose rating is only a bound."""
        model = self._shown.model
        return set(model.bounds(self.anchor)) if model else set()

    @cached_property
    def circles(self) -> list[list[str]]:
        """The highest few groups in which each player clearly beats the next, all the way round."""
        ranking, totals = self._ranked["player"].tolist(), self._shown.weighted_totals
        beats = clear_wins(standings.matrix(totals, ranking, totals["wins"]))
        return [[ranking[n] for n in circle] for circle in separate_circles(beats, _MAX_CIRCLES)]

    @property
    def title(self) -> str:
        run = self.run
        games = counted(run.count, "game")
        if not run.is_complete:
            games = f"incomplete, {run.count:,} of {planned_games(run)} games"
        return f"{run.spec.name}: {len(run.spec.names)} players, {games}"
