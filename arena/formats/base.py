"""What the runner and the store need of a format."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol, Self

from arena.referee.record import Record


class Pairing(NamedTuple):
    """One game to play. Its seeds come from the players and the round, never from `game`."""

    game: int
    round_number: int
    players: tuple[str, ...]
    """In seat order."""


Block = list[Pairing]
"""Games between the same players, which one worker plays in a row."""


class StoredGames(Protocol):
    """What a format may ask about the games so far. `SavedRun` answers."""

    count: int

    def winners(self) -> Counter[str | None]:
        """Count the games by their winner, and the draws under `None`."""


class Format(Protocol):
    """A format holds settings and no state, so a resumed run needs only its stored games.

    `names` are always those of the players who started, in name order.
    """

    name: ClassVar[str]
    games_per_pair: int
    seats: int
    """The players in each game. A format raises `InputError` for a number that it cannot seat."""

    @abstractmethod
    def max_games(self, players: int) -> int:
        """Return the most games that a run of this many players can have."""

    @abstractmethod
    def is_done(self, names: Sequence[str], stored: StoredGames) -> bool: ...

    @abstractmethod
    def next_blocks(self, names: Sequence[str], stored: StoredGames) -> Iterator[Block]:
        """Yield the games that can be played without waiting for more results.

        The runner skips those that are stored, plays the rest, and asks again unless `is_done`.
        """

    @abstractmethod
    def numbering(self, names: Sequence[str]) -> Callable[[Record], int | None]:
        """Return a function that gives another run's game its number here, if it has a place."""

    def games_to_store(
        self, arrivals: Iterable[list[Record]], stored: StoredGames
    ) -> Iterator[list[Record]]:
        """Yield the games that count, as they arrive. Returning early abandons the rest."""
        yield from arrivals

    def to_json(self, stored: StoredGames | None = None) -> dict[str, Any]:
        """Return the settings other than `games_per_pair`, and the outcome of `stored` games."""
        return {}

    @classmethod
    @abstractmethod
    def from_json(cls, games_per_pair: int, seats: int, data: Mapping[str, Any]) -> Self: ...
