"""The Swiss system: a few rounds, each between players with similar points."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil, inf
from typing import Any, ClassVar, Self

from arena.errors import InputError
from arena.text import counted
from arena.tournament.formats.base import Ranking, StoredGames, Warn
from arena.tournament.formats.matches import Match
from arena.tournament.formats.stages import Stage, StagedFormat
from arena.tournament.formats.swiss_pairing import pair_round, seat_tables
from arena.tournament.statistics.scale import TIE_DIGITS


@dataclass(frozen=True)
class Swiss(StagedFormat):
    """A Swiss round is a stage. Past rounds are read from their games, and never paired again."""

    name: ClassVar[str] = "swiss"
    keys: ClassVar[tuple[str, ...]] = ("rounds",)
    rounds: int | None = None

    def for_field(self, names: Sequence[str], entered: int, warn: Warn) -> Self:
        super().for_field(names, entered, warn)
        rounds = self.round_count(names)
        if self.rounds and self.rounds > rounds:
            if self.rounds > (most := self._most_rounds(entered)):
                cause = f"each has only {counted(entered - 1, 'opponent')}"
                if most < entered - 1:
                    cause = "some would get a second bye"
                raise InputError(
                    f"rounds = {self.rounds} is too many for {entered:,} players: {cause}. "
                    f"Lower it to {max(most, rounds)} or less."
                )
            warn(f"Only {len(names):,} players start, so rounds is {rounds} and not {self.rounds}.")
        return replace(self, rounds=rounds)

    def round_count(self, names: Sequence[str]) -> int:
        """By default, as many as a knockout has, which leaves at most one player unbeaten."""
        return min(self.rounds or (len(names) - 1).bit_length(), self._most_rounds(len(names)))

    def _most_rounds(self, players: int) -> int:
        byes = players % self.seats
        return min(players - 1, players // byes) if byes else players - 1

    def _games_a_round(self, names: Sequence[str]) -> int:
        return len(names) // self.seats * self.games_per_pair

    def max_games(self, names: Sequence[str]) -> int:
        return self.round_count(names) * self._games_a_round(names)

    def is_done(self, names: Sequence[str], stored: StoredGames) -> bool:
        """Count the games, which is quicker than pairing the next round."""
        return stored.count >= self.max_games(names)

    def stage_ends(self, names: Sequence[str], stored: StoredGames) -> list[int]:
        size = self._games_a_round(names)
        return list(range(size, stored.count + 1, size))

    def next_stage(self, names: Sequence[str], stored: StoredGames) -> Stage:
        done = stored.count // self._games_a_round(names)
        past = list(self._matches(names, stored, done))
        times_met = Counter(frozenset(match.players) for match in past)
        starts = Counter(match.players[0] for match in past if not match.is_bye)
        meetings, lots = [], self.lots(names, stored)
        for players in self._tables(lots.shuffled(names), past, self.round_count(names) - done - 1):
            first = times_met[frozenset(players)] * self.games_per_pair + 1
            in_order = sorted(players, key=starts.__getitem__)
            meetings.append(self.meeting(in_order, range(first, first + self.games_per_pair), lots))
        return Stage(done * self._games_a_round(names), meetings)

    def _tables(
        self, names: Sequence[str], past: Sequence[Match], later_rounds: int
    ) -> list[list[str]]:
        """Return who meets in the next round, from the top down. The others have a bye.

        Players of equal merit keep their order in `names`.
        """
        order = sorted(names, key=self._merit(names, past).__getitem__, reverse=True)
        places = {name: place for place, name in enumerate(order)}
        bye, byes = len(order), len(order) % self.seats  # The bye is a player after the last.
        met: list[set[int]] = [set() for _ in range(len(order) + 1 if byes else len(order))]
        for match in past:
            table = {places[name] for name in match.players} | ({bye} if match.is_bye else set())
            for place in table:
                met[place] |= table - {place}

        tables: Sequence[Sequence[int]]
        if self.seats == 2:
            tables = [pair for pair in pair_round(met, later_rounds, bool(byes)) if bye not in pair]
        else:
            resting = [place for place in reversed(range(bye)) if bye not in met[place]][:byes]
            playing = [place for place in range(bye) if place not in resting]
            tables = seat_tables(playing, met, self.seats)
        return [[order[place] for place in table] for table in tables]

    def matches(self, names: Sequence[str], stored: StoredGames) -> list[Match]:
        begun = ceil(stored.count / self._games_a_round(names))
        return list(self._matches(names, stored, begun))

    def waiting_matches(self, names: Sequence[str], stored: StoredGames) -> list[Match]:
        """Return those of the current round that have no game yet, and its byes."""
        if self.is_done(names, stored):
            return []
        number = stored.count // self._games_a_round(names) + 1
        stage = self.next_stage(names, stored)
        begun = {name for totals in stored.totals(stage.games) for name in totals.players}
        tables = [meeting.players for meeting in stage.meetings]
        return [
            *(Match.unplayed(number, table) for table in tables if begun.isdisjoint(table)),
            *(Match.bye(number, name) for name in sorted(set(names).difference(*tables))),
        ]

    def _matches(self, names: Sequence[str], stored: StoredGames, rounds: int) -> Iterator[Match]:
        """Yield the matches of the first rounds that have begun, and a complete round's byes."""
        size = self._games_a_round(names)
        for stage in range(1, rounds + 1):
            matches: dict[frozenset[str], Match] = {}
            for totals in stored.totals(range((stage - 1) * size + 1, stage * size + 1)):
                table = frozenset(totals.players)
                match = matches.get(table) or Match.unplayed(stage, totals.players)
                matches[table] = match.with_games(totals)
            for match in matches.values():
                is_over = match.games == self.games_per_pair
                yield match._replace(winner=match.leader(self.rank_by) if is_over else None)
            if stored.count >= stage * size:
                for name in sorted(set(names).difference(*matches)):
                    yield Match.bye(stage, name, self.games_per_pair)

    def ranking(self, names: Sequence[str], stored: StoredGames) -> Ranking:
        matches = self.matches(names, stored)
        bye_points = {match.players[0]: match.points[0] for match in matches if match.is_bye}
        merit = self._merit(names, matches) if self.rank_by == "wins" else None
        return Ranking(merit, bye_points=bye_points)

    def _merit(
        self, names: Sequence[str], matches: Sequence[Match]
    ) -> dict[str, tuple[float, ...]]:
        """Return each player's points and Buchholz score, or else its mean score."""
        points, scores = defaultdict[str, float](float), defaultdict[str, float](float)
        games = Counter[str]()
        opponents = defaultdict[str, list[str]](list)
        for match in matches:
            for seat, name in enumerate(match.players):
                points[name] += match.points[seat]
                scores[name] += match.scores[seat]
                games[name] += match.games
                opponents[name] += [other for other in match.players if other != name]

        def merit(name: str) -> tuple[float, ...]:
            if self.rank_by == "score":
                return (scores[name] / games[name] if games[name] else -inf,)
            return points[name], sum(points[other] for other in opponents[name])

        return {name: tuple(round(value, TIE_DIGITS) for value in merit(name)) for name in names}

    def to_json(self) -> dict[str, Any]:
        return {"rounds": self.rounds}

    @classmethod
    def from_json(cls, data: Mapping[str, Any], **shared: Any) -> Self:
        return cls(rounds=data.get("rounds"), **shared)
