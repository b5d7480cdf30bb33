"""The adaptive format: after a balanced stage, only players who may be in the top places play."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, pairwise
from math import ceil, comb
from typing import TYPE_CHECKING, Any, ClassVar, Self

from arena.errors import InputError
from arena.tournament.formats.base import Ranking, StoredGames, Warn, checked_top, require_two_seats
from arena.tournament.formats.lots import Lots
from arena.tournament.formats.stages import Stage, StagedFormat
from arena.tournament.statistics.evidence import Evidence
from arena.tournament.statistics.repeats import REPEATS_TO_STOP

if TYPE_CHECKING:
    from arena.tournament.statistics.top_places import TopPlaces

_FIRST_GAMES = 16  # For each player.
_GROWTH = 0.2
_DEFAULT_GAMES, _DEFAULT_GAMES_A_PLAYER = 10_000, 200


@dataclass(frozen=True)
class Adaptive(StagedFormat):
    """The results decide who plays in a stage, but never its size."""

    name: ClassVar[str] = "adaptive"
    keys: ClassVar[tuple[str, ...]] = ("top", "max_games")
    default_games_per_pair: ClassVar[int] = 2
    stops_early: ClassVar[bool] = True
    top: int = 1
    game_limit: int | None = None

    def __post_init__(self) -> None:
        require_two_seats(self, "it compares the players two at a time")
        if self.rank_by == "score":
            raise InputError(
                'format = "adaptive" ranks by rating, and this tournament is ranked by score. Mean '
                "scores cannot be compared when the best players meet only one another. "
                'Set rank_by = "wins", or use another format.'
            )

    def for_field(self, names: Sequence[str], entered: int, warn: Warn) -> Self:
        top = checked_top(self.top, len(names), entered, warn)
        if (least := self._first_stage_size(names)) > self._limit(names):
            raise InputError(
                f"max_games = {self._limit(names)} is too few to rate {len(names):,} players with "
                f"games_per_pair = {self.games_per_pair}. That takes at least {least:,} games."
            )
        return replace(self, top=top, game_limit=self._limit(names))

    def _limit(self, names: Sequence[str]) -> int:
        return self.game_limit or max(_DEFAULT_GAMES, _DEFAULT_GAMES_A_PLAYER * len(names))

    def max_games(self, names: Sequence[str]) -> int:
        return self._limit(names) - self._limit(names) % self.games_per_pair

    def _first_meetings(self, names: Sequence[str], lots: Lots) -> Counter[tuple[str, ...]]:
        """Give everyone equally many games, in at most half of `max_games` if that can be done."""
        affordable = self.max_games(names) // (2 * len(names) * self.games_per_pair)
        rings = max(min(ceil(_FIRST_GAMES / 2 / self.games_per_pair), affordable), 1)
        if len(names) - 1 <= 2 * rings:
            most = self.max_games(names) // (comb(len(names), 2) * self.games_per_pair)
            round_robins = min(ceil(2 * rings / (len(names) - 1)), max(most, 1))
            pairs = combinations(self._in_tie_order(names, lots), 2)
            return Counter({tuple(sorted(pair)): round_robins for pair in pairs})
        # In each ring, everyone meets two neighbors. One ring connects the field.
        orders = (lots.shuffled(names, ring) for ring in range(rings))
        return Counter(tuple(sorted(p)) for order in orders for p in pairwise([*order, order[0]]))

    def _in_tie_order(self, names: Sequence[str], lots: Lots) -> tuple[str, ...]:
        return tuple(names if self.has_old_rules else lots.shuffled(names))

    def _first_stage_size(self, names: Sequence[str]) -> int:
        return self._first_meetings(names, Lots()).total() * self.games_per_pair

    def _stage_ends(self, names: Sequence[str]) -> Iterator[int]:
        """Yield how many games there are after each stage."""
        first = games = self._first_stage_size(names)
        while games < self.max_games(names):
            yield games
            meetings = ceil(max(_GROWTH * games, first / 2) / self.games_per_pair)
            games += meetings * self.games_per_pair
        yield self.max_games(names)

    def stage_ends(self, names: Sequence[str], stored: StoredGames) -> list[int]:
        return [end for end in self._stage_ends(names) if end <= stored.count]

    def next_stage(self, names: Sequence[str], stored: StoredGames) -> Stage:
        ends = list(self._stage_ends(names))
        done = len(self.stage_ends(names, stored))
        if done == len(ends):
            return Stage(stored.count, [])
        lots = self.lots(names, stored)
        games_before, meetings = 0, self._first_meetings(names, lots)
        played = Counter[tuple[str, ...]]()
        if done:
            games_before = ends[done - 1]
            if self._only_repeats(stored, ends[:done]):
                return Stage(games_before, [])
            field = self._in_tie_order(names, lots)
            weighted = not self.has_old_rules
            places = _top_places(field, self.top, stored, games_before, done, weighted)
            assert places  # The first stage connects the field.
            meetings = places.allocate((ends[done] - games_before) // self.games_per_pair)
            played = Counter({pair: places.games_between(*pair) for pair in meetings})
        planned = []
        for pair, times in meetings.items():
            rounds = range(played[pair] + 1, played[pair] + times * self.games_per_pair + 1)
            planned.append(self.meeting(lots.shuffled(pair, *pair), rounds, lots))
        return Stage(games_before, planned)

    def _only_repeats(self, stored: StoredGames, ends: Sequence[int]) -> bool:
        """Say whether the last stage and the last `REPEATS_TO_STOP` games were all repeats."""
        if self.has_old_rules or len(ends) < 2 or not _evidence(stored, ends[-1]).repeats:
            return False
        start = max(min(ends[-2], ends[-1] - REPEATS_TO_STOP), 0)
        repeated = _evidence(stored, ends[-1]).repeated_games
        return repeated - _evidence(stored, start).repeated_games == ends[-1] - start

    def why_stopped(self, names: Sequence[str], stored: StoredGames) -> str | None:
        if not ((places := self.top_places(names, stored)) and self.is_done(names, stored)):
            return None
        if places.state != "open":
            return places.state
        return "max_games" if stored.count >= self.max_games(names) else "repeats"

    def top_places(self, names: Sequence[str], stored: StoredGames) -> "TopPlaces | None":
        """Return how sure the top places are, or `None` while the games give no ratings."""
        ends = list(self._stage_ends(names))
        latest = bisect_left(ends, stored.count)
        return _top_places(tuple(names), self.top, stored, ends[latest], latest + 1, True)

    def ranking(self, names: Sequence[str], stored: StoredGames) -> Ranking:
        if not (places := self.top_places(names, stored)):
            return Ranking()
        return Ranking({name: (rating,) for name, rating in places.ratings.items()})

    def outcome(self, names: Sequence[str], stored: StoredGames) -> dict[str, Any]:
        places = self.top_places(names, stored)
        return {
            "stopped": self.why_stopped(names, stored),
            "places": [place._asdict() for place in places.places] if places else [],
            "circle": places.circle if places else [],
        }

    def to_json(self) -> dict[str, Any]:
        return {"top": self.top, "max_games": self.game_limit}

    @classmethod
    def from_json(cls, data: Mapping[str, Any], **shared: Any) -> Self:
        return cls(top=data.get("top", 1), game_limit=data.get("max_games"), **shared)


@lru_cache(maxsize=2)  # The runner and the reports each ask several times about the same games.
def _top_places(
    names: tuple[str, ...], top: int, stored: StoredGames, last_game: int, look: int, weighted: bool
) -> "TopPlaces | None":
    # Every worker imports this module, and should not pay for NumPy and pandas.
    from arena.tournament.statistics.top_places import top_places

    rows = (
        (totals.players, totals.points, totals.forfeits)
        for totals in stored.totals(range(1, last_game + 1))
    )
    evidence = _evidence(stored, last_game) if weighted else None
    return top_places(list(names), rows, top, look, evidence)


@lru_cache(maxsize=2)
def _evidence(stored: StoredGames, last_game: int) -> Evidence:
    return stored.evidence(last_game)
