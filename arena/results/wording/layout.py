"""What a report shows, as plain text. The terminal, the page and a notebook each draw it."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple


class Column(NamedTuple):
    header: str
    cells: Sequence[str]
    is_text: bool = False
    """Text may wrap. Numbers never do, and are set to the right."""
    is_optional: bool = False
    """Whether a terminal leaves it out, rather than split the table."""
    colors: Sequence[str] = ()
    """If there are any, a color's name or an empty text for each cell."""


def numbers(header: str, values: Iterable[float], form: str = ",") -> Column:
    return Column(header, [format(value, form) if value == value else "-" for value in values])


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
    is_for_third_place: bool = False


class Layout(NamedTuple):
    headline: str
    certainty: str = ""
    """One sentence on how sure the result is, unless the headline says so."""
    details: Sequence[str] = ()
    caveats: Sequence[str] = ()
    """What a reader must know to trust the result."""
    description: str = ""
    """The format and its settings, unless it is a round robin."""
    unseparated: Collection[str] = ()
    """The players whose lead over the next is not significant."""
    too_close: Collection[str] = ()
    """The players whose gap to the next could be luck. The page joins them with a line."""
    rule: str = ""
    """What place goes by, if it is not simply points or mean score."""
    by_rating: bool = False
    """Whether place goes by rating, where wins decide the games."""
    own_columns: Sequence[Column] | None = None
    """If the players have not all met the same opponents, what the standings show first."""
    baselines: Sequence[str] = ()
    """If there are any, the crosstable has a column for each, and a row for every other player."""
    tables: Sequence[Table] = ()
    rounds: Sequence[Round] = ()
    """They take the place of the terminal's crosstable."""
    is_bracket: bool = False
    rounds_to_come: Sequence[Round] = ()
    """A bracket's later rounds. A side whose player is not known yet has an empty name."""
    stage: str = ""
    """The latest round, which the page names while the run is incomplete."""
    lists_last_games: bool = False
    """Whether the games that decide the result come last."""
    private_details: Sequence[str] = ()
    """These name players' files, so the page leaves them out."""

    @property
    def small_print(self) -> list[str]:
        """All that the terminal and a notebook say under the standings."""
        return list(filter(None, [self.rule, *self.details, *self.private_details]))


def last_rounds(rounds: Sequence[Round], most_matches: int) -> Sequence[Round]:
    """Return as many of the last rounds as there is room for."""
    while sum(len(each.matches) for each in rounds) > most_matches:
        rounds = rounds[1:]
    return rounds
