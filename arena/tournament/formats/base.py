"""`Format`: the schedule of a run, which says who plays whom next and when the run is done."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Protocol

from arena.errors import InputError
from arena.referee.record import Record
from arena.tournament.formats.blocks import Block, Pairing
from arena.tournament.formats.lots import Lots
from arena.tournament.formats.matches import GameDigest, Totals
from arena.tournament.statistics.evidence import Evidence

Warn = Callable[[str], None]
Numbering = Callable[[Pairing], int | None]
"""Gives another run's game its number in this run, if it has a place there."""

_ROTATIONS_TO_EVEN_OUT = 10


class StoredGames(Hashable, Protocol):
    """What a format may ask about the games so far. `SavedRun` answers."""

    count: int

    @property
    def secret(self) -> str:
        """Text that no player knows, and that stays the same when the run is resumed."""

    def digests(self) -> Iterable[GameDigest]:
        """Stream the games in the order of their numbers."""

    def evidence(self, last_game: int) -> Evidence:
        """Return what the games up to this one are worth."""

    def totals(self, games: range) -> Iterable[Totals]:
        """Add up those of these games that are stored, for each lineup."""


class Ranking(NamedTuple):
    """How a format's standings differ from a round robin's."""

    merit: Mapping[str, tuple[float, ...]] | None = None
    """What place goes by, the highest first. `None` leaves it to `rank_by`.

    Among those who are equal in its first item, fewer forfeits come before the other items.
    """
    unplaced: Collection[str] = ()
    """The players who are listed last, with no place."""
    bye_points: Mapping[str, float] = {}
    by_rating: bool = False
    """Whether ratings, where the games give any, take the place of points."""


@dataclass(frozen=True)
class Format(ABC):
    """A format holds settings and no state, and works everything out from the stored games.

    So resuming needs nothing else, and a duel's verdict cannot disagree with its games.

    `names` are the players' names in name order. Once a run has begun, they are those who started.
    """

    name: ClassVar[str]
    keys: ClassVar[tuple[str, ...]] = ()
    """The keys of a tournament file that the format uses, beyond those of a round robin."""
    default_games_per_pair: ClassVar[int] = 100
    stops_early: ClassVar[bool] = False
    """Whether `planned_games` is only a limit."""

    games_per_pair: int
    seats: int = field(default=2, kw_only=True)
    """The players in each game. A format raises `InputError` for a number that it cannot seat."""
    rank_by: str = field(default="wins", kw_only=True)
    has_old_rules: bool = field(default=False, kw_only=True)
    """A run that was begun in store version 1 or 2 is planned and ended as it was then: every game
    counts as evidence, forfeits break no tie, and lots have no secret. Other rules would misread
    its stages."""

    def lots(self, names: Sequence[str], stored: StoredGames) -> Lots:
        """With two players the lots need no secret, since each knows who the other is."""
        return Lots(None if self.has_old_rules or len(names) == 2 else stored.secret)

    def for_field(self, names: Sequence[str], entered: int, warn: Warn) -> "Format":
        """Return the format with its defaults filled in, once it is known who starts.

        Raise `InputError` for a setting that does not fit the `entered` players. One that fails
        only because some of them did not start is lowered, with a warning.
        """
        rotations, left_over = divmod(self.games_per_pair, self.seats)
        if self.seats > 2 and left_over and rotations < _ROTATIONS_TO_EVEN_OUT:
            warn(
                f"With games_per_pair = {self.games_per_pair}, the players do not get each of the "
                f"{self.seats} seats equally often. "
                f"With {self.seats * (rotations + 1)}, they would."
            )
        return self

    @abstractmethod
    def max_games(self, names: Sequence[str]) -> int:
        """Return the most games that a run of these players can have."""

    def planned_games(self, names: Sequence[str], stored: StoredGames | None = None) -> int:
        """Return the total that progress is measured against."""
        return self.max_games(names)

    def is_done(self, names: Sequence[str], stored: StoredGames) -> bool:
        return stored.count >= self.max_games(names)

    @abstractmethod
    def next_blocks(self, names: Sequence[str], stored: StoredGames) -> Iterator[Block]:
        """Yield the games that can be played without waiting for more results.

        The runner skips those that are stored, plays the rest, and asks again unless `is_done`.
        """

    @abstractmethod
    def numbering(self, names: Sequence[str], stored: StoredGames) -> Numbering:
        """Return the numbering of the games that `next_blocks` yields."""

    def games_to_store(
        self, arrivals: Iterable[list[Record]], stored: StoredGames
    ) -> Iterator[list[Record]]:
        """Yield the games that count, as they arrive. Returning early abandons the rest."""
        yield from arrivals

    def sample(self, names: Sequence[str]) -> list[Sequence[str]]:
        """Return sets of players whose games take about as long as the run's."""
        circle = [*names, *names]
        return [circle[start : start + self.seats] for start in range(len(names))]

    def ranking(self, names: Sequence[str], stored: StoredGames) -> Ranking:
        return Ranking()

    def renamed(self, new_name: Callable[[str], str]) -> "Format":
        """Return the format for the same players under other names."""
        return self

    def outcome(self, names: Sequence[str], stored: StoredGames) -> dict[str, Any]:
        """Return what run.json says about the result, beside the settings."""
        return {}

    def to_json(self) -> dict[str, Any]:
        """Return the format's own settings."""
        return {}

    @classmethod
    def from_json(cls, data: Mapping[str, Any], **shared: Any) -> "Format":
        """`data` is from `to_json` or a tournament file, and `shared` has this class's fields."""
        return cls(**shared)


def require_two_seats(schedule: Format, reason: str) -> None:
    if schedule.seats != 2:
        raise InputError(
            f'format = "{schedule.name}" needs a game for two, and this one has {schedule.seats} '
            f'seats: {reason}. Use "round_robin" or "swiss".'
        )


def checked_top(top: int, starters: int, entered: int, warn: Warn) -> int:
    """Return the setting `top`, lowered to the players who start."""
    if top > entered:
        raise InputError(f"top = {top} is more than the {entered:,} players. Lower it.")
    if top > starters:
        warn(f"Only {starters:,} players start, so top is {starters:,} and not {top:,}.")
    return min(top, starters)
