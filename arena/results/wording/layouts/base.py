"""The parts of a report that depend on the format, as plain text."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from arena.results.summary import Summary
from arena.results.wording import verdict
from arena.results.wording.columns import Column
from arena.tournament.formats.matches import Match


class Table(NamedTuple):
    title: str
    keys: Sequence[Column]
    columns: Sequence[Column]
    note: str = ""


class Side(NamedTuple):
    """One player in a match."""

    player: str
    seed: int | None
    result: str
    has_won: bool


class ShownMatch(NamedTuple):
    sides: Sequence[Side]
    games: int
    note: str


class Round(NamedTuple):
    title: str
    matches: Sequence[ShownMatch]


class Layout(NamedTuple):
    headline: str
    certainty: str
    """How sure the result is, unless the headline says so."""
    details: Sequence[str]
    description: str = ""
    """The format and its settings, unless it is a round robin."""
    unseparated: Collection[str] = ()
    """The players whose lead over the next is not significant."""
    own_columns: Sequence[Column] | None = None
    """If the players have not all met the same opponents, what the standings show first."""
    baselines: Sequence[str] = ()
    """If there are any, the crosstable has a column for each, and a row for every other player."""
    tables: Sequence[Table] = ()
    rounds: Sequence[Round] = ()
    """They take the place of the terminal's crosstable."""
    is_bracket: bool = False
    rounds_to_come: Sequence[str] = ()
    """The titles of a bracket's rounds whose players are not known yet."""
    lists_last_games: bool = False
    """Whether the games that decide the result come last."""
    private_details: Sequence[str] = ()
    """These name players' files, so the page leaves them out."""


def shown_match(
    summary: Summary, match: Match, note: str = "", seeds: Mapping[str, int] | None = None
) -> ShownMatch:
    """A side's result is its points, or its mean score where scores decide."""
    results = [verdict.points(points) for points in match.points]
    if not match.games:
        results = [""] * len(results)
    elif summary.run.spec.rank_by == "score":
        form = verdict.score_format(summary)
        results = [format(score / match.games, form) for score in match.scores]
    sides = [
        Side(name, seeds[name] if seeds else None, result, name == match.winner)
        for name, result in zip(match.players, results, strict=True)
    ]
    return ShownMatch(sides, match.games, "bye" if match.is_bye else note)


def last_rounds(rounds: Sequence[Round], most_matches: int) -> Sequence[Round]:
    """Return as many of the last rounds as there is room for."""
    while sum(len(each.matches) for each in rounds) > most_matches:
        rounds = rounds[1:]
    return rounds
