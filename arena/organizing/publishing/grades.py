"""Each entrant's results: a row of grades.csv, and the same for its author to read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TextIO

import pandas as pd

from arena.organizing.publishing.projection import Projection
from arena.organizing.publishing.publication import Owner, Publication, entrants
from arena.players.player import Player
from arena.report.files import write_csv
from arena.report.page.feedback import Feedback
from arena.results.summary import Summary
from arena.results.wording import verdict
from arena.text import counted
from arena.tournament.config.roster_matching import StudentMatch, match_roster

_COUNTS = ("games", "wins", "draws", "losses", "forfeits", "points")
_RATES = ("win_rate", "win_rate_low", "mean_score")
_Row = dict[str, Any]
"""By column. A column that it lacks is empty."""


class Grades:
    def __init__(
        self,
        projection: Projection,
        public: Summary,
        publication: Publication,
        notes: Mapping[str, Sequence[str]],
    ) -> None:
        """`notes` has further sentences for some players' feedback."""
        self._folders = publication.folders()
        self._notes = notes
        self._projection = projection
        self._public = public
        self._score_format = verdict.score_format(public)
        self._placed = int(public.standings["place"].notna().sum())
        self._standings = {row["player"]: row for row in public.standings.to_dict("records")}
        self._timing = {row["player"]: row for row in public.timing.to_dict("records")}
        self._pairs: dict[str, dict[str, Any]] = defaultdict(dict)
        for row in public.met_pairs.to_dict("records"):
            self._pairs[row["player"]][row["opponent"]] = row

    def folder_of(self, player: Player) -> str:
        return self._folders[Owner(player.name, player.id)]

    def write_csv(self, stream: TextIO) -> None:
        spec = self._projection.run.spec
        baselines = [player.name for player in spec.players if player.spec.baseline]
        about = "player", "id", "pseudonym", "source", "status", "reason", "place"
        header = [*about, *_COUNTS, *_RATES, *(f"points_vs_{name}" for name in baselines)]
        header.append("feedback")
        rows = {player.name: self._row(player, baselines) for player in entrants(spec.players)}
        table: Iterable[_Row] = rows.values()
        if spec.roster:
            header += "student", "team"
            table = _by_student(rows, match_roster(spec.roster, spec.players).matches)
        write_csv(stream, header, (map(row.get, header) for row in table))

    def _row(self, player: Player, baselines: Sequence[str]) -> _Row:
        shown = self._projection.name(player.name)
        standing = self._standings.get(shown, {})
        rejected = player.submission.rejected if player.submission else ""
        row: _Row = {
            "player": player.name,
            "id": player.id,
            "pseudonym": self._projection.pseudonyms.get(player.name),
            "source": player.origin,
            "status": player.status,
            "reason": player.exclusion.message if player.exclusion else rejected or None,
            "feedback": self.folder_of(player),
        }
        no_games = None if player.was_not_run else 0
        row |= {column: standing.get(column, no_games) for column in _COUNTS}
        row |= {column: standing.get(column) for column in ("place", *_RATES)}
        for name in baselines:
            if pair := self._pairs[shown].get(self._projection.name(name)):
                row[f"points_vs_{name}"] = (pair["wins"] + pair["draws"] / 2) / pair["games"]
        return row

    def feedback(self, player: Player) -> Feedback:
        shown = self._projection.name(player.name)
        sentences = [self._status(player), *player.notes, *self._notes.get(player.name, ())]
        if (row := self._standings.get(shown)) and row["distinct_games"] < row["games"]:
            sentences.append(
                f"Of the {row['games']:,} games that count, {row['distinct_games']:,} differ. The "
                "others repeat them, so they earn points but do not narrow the interval."
            )
        if shown != player.name:
            sentences.append(f"On the public page, you are {shown}.")
        if player.submission:
            sentences.append(f"You handed in: {player.origin}")
            if player.submission.main:
                verb = "found" if player.exclusion else "ran"
                sentences.append(f"Arena {verb}: {player.submission.played}")
        opponents = []
        for name, pair in self._pairs[shown].items():
            own, against = self._score(pair["mean_score"]), self._score(pair["mean_score_against"])
            opponents.append((name, _record(pair), own, against))
        figures = self._figures(shown) if opponents else []
        return Feedback(player.status, sentences, figures, sorted(opponents))

    def _status(self, player: Player) -> str:
        if player.was_not_run:
            return (
                f"Your strategy {player.exclusion}. That is not your fault, so it has no marks "
                "yet. Tell the organizer, who can add its games later."
            )
        if player.exclusion:
            return f"Your strategy {player.exclusion}"
        row = self._standings[self._projection.name(player.name)]
        played = f"Your strategy played {counted(self._public.games_of(row['player']), 'game')}"
        if pd.isna(row["place"]):
            return f"{played}."
        return f"{played}, and has place {row['place']} of {self._placed}."

    def _figures(self, shown: str) -> list[tuple[str, str]]:
        row, timing = self._standings[shown], self._timing[shown]
        figures = [
            ("W–D–L", _record(row)),
            ("Points", verdict.points(row["points"])),
            ("Win rate", f"{row['win_rate']:.1%}"),
            ("Its 95% interval", f"{row['win_rate_low']:.1%} to {row['win_rate_high']:.1%}"),
            ("Mean score", self._score(row["mean_score"])),
            ("Forfeits", f"{row['forfeits']:,}"),
        ]
        if timing["moves"]:
            figures.append(("Slowest move", f"{1000 * timing['max_seconds']:,.1f} ms"))
        return figures

    def _score(self, value: float) -> str:
        return format(value, self._score_format)


def _by_student(rows: Mapping[str, _Row], matches: Sequence[StudentMatch]) -> Iterator[_Row]:
    """Yield a row for each student, and then those of the players whose marks are nobody's."""
    for student, player, own_id, doubt in matches:
        if player:
            row = rows[player.name]
        elif doubt:
            row = {"status": "unclear", "reason": doubt}
        else:
            row = {"status": "not_handed_in", **dict.fromkeys(_COUNTS, 0)}
        yield row | {"id": own_id, "student": student.name, "team": student.team}
    matched = {match.player.name for match in matches if match.player}
    for name, row in rows.items():
        if name not in matched:
            yield row | {"id": None}  # It may be a group's, and would join to the wrong student.


def _record(row: dict[Any, Any]) -> str:
    return f"{row['wins']:,}–{row['draws']:,}–{row['losses']:,}"
