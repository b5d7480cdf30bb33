"""The duel: a round robin of two that ends as soon as a sequential test decides it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from arena.analysis.sequential import Sprt, sprt
from arena.errors import InputError
from arena.formats.base import StoredGames
from arena.formats.round_robin import RoundRobin
from arena.referee.record import Record


@dataclass(frozen=True)
class DuelFormat(RoundRobin):
    """A duel with no verdict after `games_per_pair` games is undecided."""

    name: ClassVar[str] = "duel"
    players: tuple[str, str]
    """The test is of the first one's lead."""
    elo0: float = 0
    elo1: float = 20
    alpha: float = 0.05
    beta: float = 0.05

    def __post_init__(self) -> None:
        if self.seats != 2:
            raise InputError(
                f"A duel is between two players, and this game has {self.seats} seats. "
                "To compare strategies in it, enter them in a tournament and use arena run."
            )

    def test(self, winners: Counter[str | None]) -> Sprt:
        first, second = self.players
        wins, draws, losses = winners[first], winners[None], winners[second]
        return sprt(wins, draws, losses, self.elo0, self.elo1, self.alpha, self.beta)

    def is_done(self, names: Sequence[str], stored: StoredGames) -> bool:
        return super().is_done(names, stored) or self.test(stored.winners()).verdict is not None

    def games_to_store(
        self, arrivals: Iterable[list[Record]], stored: StoredGames
    ) -> Iterator[list[Record]]:
        """Count games in round order, or quick games would bias the test. Stop at the verdict."""
        winners, due = stored.winners(), stored.count + 1
        waiting: dict[int, list[Record]] = {}
        for arrived in arrivals:
            waiting[arrived[0].round_number] = arrived
            while records := waiting.pop(due, None):
                for count, record in enumerate(records, 1):
                    winners[record.winner] += 1
                    if self.test(winners).verdict:
                        yield records[:count]
                        return
                yield records
                due += len(records)

    def outcome(self, names: Sequence[str], stored: StoredGames) -> dict[str, Any]:
        return {"verdict": self.test(stored.winners()).verdict}

    def renamed(self, new_name: Callable[[str], str]) -> Self:
        first, second = map(new_name, self.players)
        return replace(self, players=(first, second))

    def to_json(self) -> dict[str, Any]:
        return {
            "players": list(self.players),
            "elo0": float(self.elo0),
            "elo1": float(self.elo1),
            "alpha": float(self.alpha),
            "beta": float(self.beta),
            "max_games": self.games_per_pair,
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any], **shared: Any) -> Self:
        first, second = data["players"]
        bounds = data["elo0"], data["elo1"], data["alpha"], data["beta"]
        return cls(data["max_games"], (first, second), *bounds, seats=shared["seats"])
