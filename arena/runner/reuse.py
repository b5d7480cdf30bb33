"""`--reuse`: copying an earlier run's games between unchanged players, under their new numbers."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice

from arena.referee.plugins.games import game_of, is_built_in
from arena.referee.record import Record
from arena.referee.stand_in import has_stand_ins
from arena.referee.values import plain_teams
from arena.results.storage.logs import LogEntry, Logs
from arena.results.storage.saved_run import SavedRun
from arena.runner import interrupts
from arena.runner.listener import Listener
from arena.runner.recording import Recorder
from arena.runner.resume import changed_conditions
from arena.text import counted
from arena.tournament.formats.blocks import Pairing
from arena.tournament.formats.stages import StagedFormat

_BATCH = 500


class Reuse:
    """It copies a stage at a time, since earlier results decide which games a stage has."""

    def __init__(self, old: SavedRun, recorder: Recorder, listener: Listener) -> None:
        self._old, self._recorder, self._listener = old, recorder, listener
        new = recorder.spec
        before = {player.name: player.identity for player in old.spec.players}
        self._unchanged = {p.name for p in new.players if before.get(p.name) == p.identity}
        stand_ins = {has_stand_ins(len(new.seats), spec.rank_by) for spec in (old.spec, new)}
        self._forfeits_differ = len(stand_ins) > 1
        self._copied = 0
        self._changes = list(changed_conditions(old.spec, new))
        if not (self._changes or old.spec.conditions.game_hash or is_built_in(new.conditions.game)):
            self._changes.append("it has no hash of the game's code, which may have changed")
        # Store versions 1 and 2 kept no teams, and scored partners as a draw.
        game = game_of(new.conditions)
        self._teams = plain_teams(game.teams, len(new.seats))
        if self._changes:
            listener.warn(
                f'No games can be reused from "{old.folder}": {"; ".join(self._changes)}.'
            )

    def copy_stage(self, run: SavedRun) -> int:
        """Copy those of the games that `run` needs next which are still valid, and count them.

        After a kill, `run` may have some of them already, with or without their logs.
        """
        if self._changes:
            return 0
        numbering = run.spec.format.numbering(run.spec.names, run)

        def number_of(pairing: Pairing) -> int | None:
            return numbering(pairing) if self._unchanged.issuperset(pairing.players) else None

        def new_number(record: Record) -> int | None:
            if self._forfeits_differ and record.forfeits:
                return None
            return number_of(Pairing(record.game, record.round_number, record.players))

        wanted = (pairing.game for pairing in self._old.pairings() if number_of(pairing))
        copied, players = 0, set[str]()
        while games := list(islice(wanted, _BATCH)):
            records = self._old.records_among(games)
            valid = [
                replace(record, game=n, teams=record.teams or self._teams)
                for record in records
                if (n := new_number(record))
            ]
            copied += len(self._recorder.store.add(valid))
            players.update(*(record.players for record in valid))
            interrupts.check()
        self._copy_logs(players, new_number)
        self._copied += copied
        if not isinstance(run.spec.format, StagedFormat):
            left = run.planned_games - run.count - copied
            self._listener.inform(f"{self._summary()}; {left:,} to play.")
        return copied

    def finish(self) -> None:
        if isinstance(self._recorder.spec.format, StagedFormat) and not self._changes:
            self._listener.inform(f"{self._summary()}.")

    def _summary(self) -> str:
        return f"Copied {counted(self._copied, 'game')} from {self._old.folder}"

    def _copy_logs(self, names: set[str], new_number: Callable[[Record], int | None]) -> None:
        """Copy what the reused games left in these players' logs."""
        old, logs = self._old, self._recorder.logs
        old_logs = Logs(old.folder, [player.name for player in old.spec.players])
        logged: dict[str, set[int | None]] = {}
        for name in names:
            entries, present = old_logs.read(name), {entry.game for entry in logs.read(name)}
            records = old.records_among({entry.game for entry in entries if entry.game})
            numbers = {r.game: n for r in records if (n := new_number(r)) and n not in present}
            logs.add(e._replace(game=numbers[e.game]) for e in entries if e.game in numbers)
            if old_logs.is_capped(name):
                logs.mark_capped(name)
            logged[name] = {*present, *numbers.values()}
            interrupts.check()
        for record in old.forfeited_records():  # The old log may be gone, or capped.
            for _, seat, termination, detail in record.forfeits:
                name = record.players[seat]
                if (number := new_number(record)) and number not in logged[name]:
                    logs.add([LogEntry(name, number, f"{termination}: {detail}", True)])
