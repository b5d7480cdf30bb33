"""What a run is. The runner prepares it, every worker is sent it, and the store keeps it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from arena.players.player import RANDOM, Exclusion, Player
from arena.referee.conditions import Conditions
from arena.referee.seeds import game_seeds
from arena.results.storage.run_kinds import Combined, Excerpt, RunKind, SingleGame
from arena.tournament.config.roster import Student
from arena.tournament.formats import TOURNAMENT_FORMATS
from arena.tournament.formats.base import Format, StoredGames
from arena.tournament.formats.blocks import Pairing
from arena.tournament.formats.round_robin import RoundRobin


class Revision(NamedTuple):
    """A version of a player. `number` goes into its seeds, and is 0 until `identity` changes."""

    identity: str
    number: int


@dataclass(frozen=True)
class RunSpec:
    name: str
    conditions: Conditions
    players: tuple[Player, ...]
    format: Format
    seats: tuple[str, ...]
    """The names of the game's seats, so that reports need no plugin."""
    workers: int
    home: str
    """The tournament file's folder. In a store, it is relative to the run's folder."""
    versions: Mapping[str, str]
    """The versions of Arena, Python and the plugins."""
    options: Mapping[str, Any]
    """What the command line changed, which `--resume` changes again."""
    revisions: Mapping[str, Revision]
    """The last revision of each player in this run and the runs that it reused."""
    rank_by: str = "wins"
    zero_sum: bool = False
    anchor: str | None = None
    """The player at 0 Elo. `None` puts the field's mean there."""
    pseudonym_key: str = ""
    """A random secret. The seed would not do, since an organizer may choose or change it."""
    roster: tuple[Student, ...] = ()
    """The class. It decides no game, and only grades.csv shows it."""
    kind: RunKind | None = None
    """Set if the games were played outside the runner. `format` is then a plain round robin."""

    @property
    def names(self) -> list[str]:
        """The sorted names of the players who are not excluded."""
        return sorted(player.name for player in self.players if not player.exclusion)

    @property
    def network_players(self) -> set[str]:
        """Those whose every move may cost money."""
        return {player.name for player in self.players if player.spec.network}

    @property
    def is_tournament(self) -> bool:
        """It is no duel, feedback or game against a person, nor the games that a check saved."""
        is_check = self.name == "check" and any(p.spec.strategy == RANDOM for p in self.players)
        return self.format.name in TOURNAMENT_FORMATS and not (self.kind or is_check)

    @property
    def is_competitive(self) -> bool:
        """Whether the aim is to beat the opponent, so that a match tells who is stronger."""
        return self.rank_by == "wins" or self.zero_sum

    @property
    def exclusions(self) -> dict[str, Exclusion]:
        return {p.name: p.exclusion for p in self.players if p.exclusion}

    @property
    def excluded_counts(self) -> Counter[str]:
        """How many players have each `Exclusion.outcome`."""
        return Counter(sorted(exclusion.outcome for exclusion in self.exclusions.values()))

    def is_done(self, stored: StoredGames) -> bool:
        is_copy = isinstance(self.kind, Excerpt | Combined)
        return is_copy or self.format.is_done(self.names, stored)

    def as_kind(self, kind: RunKind, games_per_pair: int) -> "RunSpec":
        """Return the spec for a store of games that were played outside this run's schedule."""
        unused = RoundRobin(games_per_pair, seats=len(self.seats), rank_by=self.rank_by)
        return replace(self, kind=kind, format=unused)

    def seed_of(self, player: str, game: Pairing) -> int:
        """Return the seed of a player's `rng` in a game."""
        seat = game.players.index(player)
        if isinstance(self.kind, Excerpt):
            return self.kind.seeds[game.game]
        if isinstance(self.kind, SingleGame):
            return self.kind.seeds[seat]
        revisions = {n: self.revisions[n].number for n in game.players if n in self.revisions}
        seeds = game_seeds(self.conditions.phase_seed, game.players, game.round_number, revisions)
        return seeds.players[seat]

    @property
    def owner(self) -> str | None:
        """The player whose feedback this is, if it is not a whole run."""
        return self.kind.player if isinstance(self.kind, Excerpt) else None
