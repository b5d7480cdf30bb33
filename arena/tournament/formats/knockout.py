"""The knockout: a seeded bracket, with a match for third place."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, ClassVar, NamedTuple, Self

from arena.errors import InputError
from arena.text import listed, one_line
from arena.tournament.formats.base import Ranking, StoredGames, Warn, checked_top, require_two_seats
from arena.tournament.formats.matches import Match
from arena.tournament.formats.stages import Stage, StagedFormat

_TIE_BREAK_GAMES = 20
_STILL_IN = 0.5
"""A player whose match is not over ranks between that round's winners and its losers."""


class _Bracket(NamedTuple):
    matches: list[Match]
    """Those whose players are known, round by round and from the top of the bracket down."""
    next_stage: Stage


@dataclass(frozen=True)
class Knockout(StagedFormat):
    """A round of the bracket is one stage, and one more for each pair of games that breaks ties."""

    name: ClassVar[str] = "knockout"
    keys: ClassVar[tuple[str, ...]] = ("top", "seeding")
    seeds: tuple[str, ...]
    """The players, from the top seed down."""
    top: int | None = None
    """How many of them qualify."""

    def __post_init__(self) -> None:
        require_two_seats(self, "a match has one winner and one loser")
        if self.top == 1:
            raise InputError("in a knockout, top is how many players qualify, so at least 2.")

    def for_field(self, names: Sequence[str], entered: int, warn: Warn) -> Self:
        if missing := [f'"{name}"' for name in names if name not in self.seeds]:
            raise InputError(
                f"the seeding run lacks {one_line(listed(missing))}. Seed from a run of the same "
                "players under the same names, or leave seeding out."
            )
        top = checked_top(self.top or len(names), len(names), entered, warn)
        return replace(self, seeds=tuple(name for name in self.seeds if name in names), top=top)

    @property
    def qualifiers(self) -> tuple[str, ...]:
        return self.seeds[: self.top]

    @property
    def rounds(self) -> int:
        return (len(self.qualifiers) - 1).bit_length()

    def _match_count(self) -> int:
        players = len(self.qualifiers)
        return players if players > 3 else players - 1

    def max_games(self, names: Sequence[str]) -> int:
        return self._match_count() * (self.games_per_pair + _TIE_BREAK_GAMES)

    def planned_games(self, names: Sequence[str], stored: StoredGames | None = None) -> int:
        """Count only those games for breaking ties that are known to be needed."""
        if not stored:
            return self._match_count() * self.games_per_pair
        matches, stage = self._bracket(stored)
        to_come = self._match_count() - sum(not match.is_bye for match in matches)
        return stage.games.stop - 1 + to_come * self.games_per_pair

    def next_stage(self, names: Sequence[str], stored: StoredGames) -> Stage:
        return self._bracket(stored).next_stage

    def matches(self, names: Sequence[str], stored: StoredGames) -> list[Match]:
        return self._bracket(stored).matches

    def stage_ends(self, names: Sequence[str], stored: StoredGames) -> list[int]:
        ends = [0]
        for _, matches in groupby(self.matches(names, stored), key=lambda match: match.stage):
            before, lengths = ends[-1], [match.games for match in matches]
            for most in range(self.games_per_pair, max(lengths) + 1, 2):
                ends.append(before + sum(min(length, most) for length in lengths))
        return ends[1:]

    def _bracket(self, stored: StoredGames) -> _Bracket:
        """Follow the bracket as far as the stored games decide it."""
        matches: list[Match] = []
        latest, games_before = self._first_round(), 0
        while latest:
            latest, stage = self._decide(latest, games_before, stored)
            matches += latest
            if stage.meetings:
                return _Bracket(matches, stage)
            latest, games_before = self._next_round(latest), stage.games_before
        return _Bracket(matches, Stage(games_before, []))

    def _first_round(self) -> list[Match]:
        """Give the best two seeds a half of their own, the best four a quarter, and so on."""
        lines = [0]
        for _ in range(self.rounds):
            lines = [line for seed in lines for line in (seed, 2 * len(lines) - 1 - seed)]
        players = self.qualifiers
        return [
            Match.unplayed(1, (players[high], players[low]))
            if low < len(players)
            else Match.bye(1, players[high])
            for high, low in zip(lines[::2], lines[1::2], strict=True)
        ]

    def _next_round(self, matches: Sequence[Match]) -> list[Match]:
        stage = matches[0].stage + 1
        if stage > self.rounds:
            return []
        winners = [match.winner for match in matches if match.winner]
        losers = [name for match in matches for name in match.players if name != match.winner]
        following = [Match.unplayed(stage, winners[i : i + 2]) for i in range(0, len(winners), 2)]
        if stage == self.rounds and len(losers) == 2:
            following.insert(0, Match.unplayed(stage, losers)._replace(is_for_third_place=True))
        return following

    def _decide(
        self, matches: Sequence[Match], games_before: int, stored: StoredGames
    ) -> tuple[list[Match], Stage]:
        """Return a round's matches with their results so far, and the games that they need next."""
        by_players = {frozenset(match.players): match for match in matches}
        rounds, lots = range(1, self.games_per_pair + 1), self.lots(self.seeds, stored)
        while True:
            undecided = [match for match in by_players.values() if not match.winner]
            pairs = (sorted(match.players, key=self.seeds.index) for match in undecided)
            stage = Stage(games_before, [self.meeting(pair, rounds, lots) for pair in pairs])
            for totals in stored.totals(stage.games):
                pair = frozenset(totals.players)
                match = by_players[pair].with_games(totals)
                is_played = match.games == rounds[-1]
                by_players[pair] = match._replace(winner=self._winner(match) if is_played else None)
            if not undecided or stored.count < stage.games[-1]:
                return list(by_players.values()), stage
            games_before, rounds = stage.games[-1], range(rounds.stop, rounds.stop + 2)

    def _winner(self, match: Match) -> str | None:
        leader = match.leader(self.rank_by) or self._less_at_fault(match)
        if not leader and match.games == self.games_per_pair + _TIE_BREAK_GAMES:
            return min(match.players, key=self.seeds.index)
        return leader

    def _less_at_fault(self, match: Match) -> str | None:
        if self.has_old_rules or len(set(match.forfeits)) == 1:
            return None
        return match.players[match.forfeits.index(min(match.forfeits))]

    def tie_break(self, match: Match) -> str:
        """Say what decided a match that was level, if it was."""
        if not match.winner or match.leader(self.rank_by):
            return ""
        return "fewer forfeits" if self._less_at_fault(match) else "higher seed"

    def sample(self, names: Sequence[str]) -> list[Sequence[str]]:
        return super().sample(self.qualifiers)

    def ranking(self, names: Sequence[str], stored: StoredGames) -> Ranking:
        reached = dict.fromkeys(self.seeds, 0.0)
        for match in self.matches(names, stored):
            for name in match.players:
                if match.is_for_third_place:
                    reached[name] += 0.5 if name == match.winner else 0
                elif not match.winner:
                    reached[name] = match.stage + _STILL_IN
                else:
                    reached[name] = match.stage + 1 if name == match.winner else match.stage
        return Ranking({name: (reached[name], -seed) for seed, name in enumerate(self.seeds)})

    def renamed(self, new_name: Callable[[str], str]) -> Self:
        return replace(self, seeds=tuple(map(new_name, self.seeds)))

    def to_json(self) -> dict[str, Any]:
        return {"seeds": list(self.seeds), "top": self.top}

    @classmethod
    def from_json(cls, data: Mapping[str, Any], **shared: Any) -> Self:
        return cls(seeds=tuple(data["seeds"]), top=data.get("top"), **shared)
