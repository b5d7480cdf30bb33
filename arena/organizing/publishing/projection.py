"""A run as others may see it. Everything that is published derives from this, and not the run."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from arena.game import Termination
from arena.organizing.publishing.pseudonyms import Hidden, pseudonyms
from arena.players.player import Exclusion, Player, PlayerSpec
from arena.referee.record import Record
from arena.results.storage import store
from arena.results.storage.run_spec import RunSpec
from arena.results.storage.saved_run import SavedRun
from arena.tournament.formats.blocks import Pairing
from arena.tournament.formats.stages import StagedFormat

# A reason may quote what a strategy wrote, and name its files.
_HIDDEN_REASON = "its author's feedback says why"
_FAULTS = {
    Termination.ILLEGAL_MOVE: "made an illegal move",
    Termination.ERROR: "raised an error",
    Termination.TIMEOUT: "ran out of time",
    Termination.MEMORY: "used too much memory",
    Termination.CRASH: "crashed",
}


class Projection:
    """Where a method takes an `owner`, that player keeps its name, its reasons and its notes."""

    def __init__(self, run: SavedRun, hidden: Hidden) -> None:
        self.run = run
        self.hidden = hidden
        self.pseudonyms = pseudonyms(run.spec, hidden)
        self.players = {player.name: player for player in run.spec.players}
        self._numbers = dict(self._renumbered()) if self.pseudonyms else {}

    def name(self, player: str, owner: str | None = None) -> str:
        return player if player == owner else self.pseudonyms.get(player, player)

    def game(self, number: int) -> int:
        return self._numbers[number][0] if self._numbers else number

    def record(self, record: Record, owner: str | None = None) -> Record:
        names = tuple(self.name(player, owner) for player in record.players)
        forfeits = tuple(
            each
            if record.players[each.seat] == owner
            else each._replace(detail=f"{names[each.seat]} {_FAULTS[each.termination]}")
            for each in record.forfeits
        )
        shown = replace(record.with_notes_of([owner]), players=names, forfeits=forfeits)
        return shown.numbered(*self._numbers[record.game]) if self._numbers else shown

    def spec(self, players: Iterable[str], owner: str | None = None) -> RunSpec:
        """Name each field that is passed on, so that a new one is not published by accident."""
        spec = self.run.spec
        shown = {name: self._player(self.players[name], owner) for name in players}
        openings = spec.conditions.openings
        if not isinstance(openings, int):  # A book may have lines that no game has shown yet.
            openings = ((),)
        return RunSpec(
            name=spec.name,
            conditions=replace(spec.conditions, seed="", openings=openings),
            players=tuple(sorted(shown.values(), key=lambda player: player.name)),
            format=spec.format.renamed(self.name),
            kind=spec.kind,
            seats=spec.seats,
            workers=spec.workers,
            home=".",
            versions=spec.versions,
            options={},
            revisions={},
            rank_by=spec.rank_by,
            zero_sum=spec.zero_sum,
            anchor=shown[spec.anchor].name if spec.anchor and spec.anchor in shown else None,
        )

    def _player(self, player: Player, owner: str | None) -> Player:
        if player.name == owner:
            return replace(player, spec=replace(player.spec, submissions=""), passed_over=())
        spec = PlayerSpec(baseline=player.spec.baseline)
        exclusion = player.exclusion and Exclusion(player.exclusion.kind, _HIDDEN_REASON)
        return Player(self.name(player.name), spec, exclusion=exclusion)

    def _renumbered(self) -> Iterator[tuple[int, tuple[int, int]]]:
        """Yield each game's number, with a new number and round that go by the pseudonyms.

        The run's own numbers, and the seats in round 1, would reveal the order of the real names.
        """
        spec, pairings = self.run.spec, self.run.pairings()
        done, ends = 0, [self.run.count]
        if isinstance(spec.format, StagedFormat):
            ends = spec.format.stage_ends(spec.names, self.run)
        for end in ends:
            meetings = defaultdict(list)
            for game, round_number, players in islice(pairings, end - done):
                lineup = tuple(map(self.name, players))
                meetings[tuple(sorted(lineup))].append(Pairing(game, round_number, lineup))
            stage = sorted(
                (round_number, players, game)
                for players, games in meetings.items()
                for game, round_number in _with_new_rounds(games)
            )
            for number, (round_number, _, game) in enumerate(stage, done + 1):
                yield game, (number, round_number)
            done = end


def _with_new_rounds(games: list[Pairing]) -> Iterator[tuple[int, int]]:
    """Reassign the round numbers of some players' games, cycling through their seat orders."""
    seen, keyed = Counter[tuple[str, ...]](), []
    for game, _, lineup in games:
        seen[lineup] += 1
        keyed.append((seen[lineup], lineup, game))
    rounds = sorted(game.round_number for game in games)
    return zip((game for *_, game in sorted(keyed)), rounds, strict=True)


def save(folder: Path, spec: RunSpec, records: Iterable[Record]) -> SavedRun:
    folder.mkdir(parents=True)
    store.save(folder, spec, records)
    return SavedRun(folder)
