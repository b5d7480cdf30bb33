"""The duel: a round robin of two that ends as soon as a sequential test decides it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, ClassVar, Self

from arena.errors import InputError
from arena.referee.record import Record
from arena.tournament.formats.base import StoredGames
from arena.tournament.formats.duel_tally import DuelTest, Measure, Tally
from arena.tournament.formats.matches import GameDigest
from arena.tournament.formats.round_robin import RoundRobin
from arena.tournament.statistics.sequential import bounds


@dataclass(frozen=True)
class DuelFormat(RoundRobin):
    """A duel is undecided after `games_per_pair` games with no verdict, or once it only repeats."""

    name: ClassVar[str] = "duel"
    players: tuple[str, str]
    """The test is of the first one's lead."""
    elo0: float = 0
    elo1: float = 20
    alpha: float = 0.05
    beta: float = 0.05
    paired: bool = False
    zero_sum: bool = False

    def __post_init__(self) -> None:
        if self.seats != 2:
            raise InputError(
                f"A duel is between two players, and this game has {self.seats} seats. "
                "To compare strategies in it, enter them in a tournament and use arena run."
            )

    @property
    def measure(self) -> Measure:
        if self.rank_by == "wins":
            return "points"
        return "score" if self.zero_sum else None

    def tally(self, stored: StoredGames) -> Tally:
        tally = Tally(self.players[0], self.measure, self.paired)
        for game in stored.digests():
            tally.add(game)
        return tally

    def test(self, stored: StoredGames) -> DuelTest:
        return self.test_of(_stored_tally(self, stored))

    def test_of(self, tally: Tally) -> DuelTest:
        games, sample = tally.games_by_points, tally.sample(tally.repeats.weight)
        lower, upper = bounds(self.alpha, self.beta)
        return DuelTest(
            wins=games[1],
            draws=games[0.5],
            losses=games[0],
            elo0=self.elo0,
            elo1=self.elo1,
            llr=sample.llr(self.elo0, self.elo1),
            lower=lower,
            upper=upper,
            sample=sample,
            players=self.players,
            measure=self.measure,
            mean_scores=tally.mean_scores,
            distinct_games=tally.repeats.distinct,
            only_repeats=tally.repeats.only_repeats,
        )

    def is_done(self, names: Sequence[str], stored: StoredGames) -> bool:
        if super().is_done(names, stored):
            return True
        if self.has_old_rules:
            by_wins = replace(self, rank_by="wins").tally(stored).sample(weight=1)
            lower, upper = bounds(self.alpha, self.beta)
            return not lower < by_wins.llr(self.elo0, self.elo1) < upper
        return self._is_over(_stored_tally(self, stored))

    def _is_over(self, tally: Tally) -> bool:
        if tally.is_within_a_pair:
            return False
        return tally.repeats.only_repeats or self.test_of(tally).verdict is not None

    def games_to_store(
        self, arrivals: Iterable[list[Record]], stored: StoredGames
    ) -> Iterator[list[Record]]:
        """Count games in round order, or quick games would bias the test. Stop at the verdict."""
        tally, due = self.tally(stored), stored.count + 1
        waiting: dict[int, list[Record]] = {}
        for arrived in arrivals:
            waiting[arrived[0].round_number] = arrived
            while records := waiting.pop(due, None):
                for count, record in enumerate(records, 1):
                    tally.add(GameDigest.of(record))
                    if self._is_over(tally):
                        yield records[:count]
                        return
                yield records
                due += len(records)

    def outcome(self, names: Sequence[str], stored: StoredGames) -> dict[str, Any]:
        return {"verdict": self.test(stored).verdict}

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
            "paired": self.paired,
            "zero_sum": self.zero_sum,
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any], **shared: Any) -> Self:
        first, second = data["players"]
        return cls(
            players=(first, second),
            **{key: data[key] for key in ("elo0", "elo1", "alpha", "beta")},
            **{key: data.get(key, False) for key in ("paired", "zero_sum")},
            **shared | {"games_per_pair": data["max_games"]},
        )


@lru_cache(maxsize=1)  # The runner and the reports each ask several times about the same games.
def _stored_tally(duel: DuelFormat, stored: StoredGames) -> Tally:
    return duel.tally(stored)
