"""What a worker keeps between tasks, and playing one game with it."""

import os
import re
import tempfile
import threading
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from arena.errors import Outage
from arena.players.installed import built_ins
from arena.players.player import runnable
from arena.players.seats.hosted import HostedSeat
from arena.players.seats.notices import Notice, NoticeKind
from arena.players.seats.pool import SeatPool
from arena.referee.loop import Fault
from arena.referee.openings import beginning, pair_of
from arena.referee.plugins.games import game_errors, game_of
from arena.referee.record import Record
from arena.referee.seat import Forfeit
from arena.referee.values import check_storable
from arena.results.storage.logs import LogEntry, printed_in
from arena.results.storage.run_spec import RunSpec
from arena.sandbox.blame.forfeits import (
    dependency_at_fault,
    raise_if_adapter_fails,
    raise_if_code_changed,
    raise_if_dependency_fails,
    raise_unless_players_load_fault,
)
from arena.sandbox.blame.programs import raise_if_runtime_fails
from arena.sandbox.host.source import Source
from arena.tournament.formats.blocks import Pairing

_NOTABLE_IDLE_SECONDS = 1.0
_MAX_LEFT_DESCRIPTORS, _MAX_LEFT_THREADS = 64, 16


class Variants(NamedTuple):
    """Players that join after the start: one of the run's own, renamed and with changed params.

    A name must stand for the same params in every task.
    """

    of: str
    params: Mapping[str, Mapping[str, Any]]


class WorkerState:
    def __init__(self, spec: RunSpec) -> None:
        self._conditions = conditions = spec.conditions
        self.limits = conditions.limits
        self.is_paired = conditions.paired
        self._rank_by = spec.rank_by
        self._revisions = {name: revision.number for name, revision in spec.revisions.items()}
        self._players = {player.name: player for player in runnable(spec.players)}
        self._variants: set[str] = set()
        self._game = game_of(conditions)
        self._noticed: set[tuple[str, NoticeKind]] = set()
        self._at_fault: set[str] = set()
        self._outage: Outage | None = None
        self.seat_pool = SeatPool(spec.players, conditions, self._game, spec.workers)
        homes = [p.source.home for p in self._players.values() if not (p.program or p.submission)]
        if conditions.isolation == "none" and homes:
            os.chdir(homes[0])

    def enter(self, variants: Variants | None) -> None:
        """Let these play, in place of any earlier ones, whose processes end."""
        if not variants:
            return
        for name in self._variants - variants.params.keys():
            self.seat_pool.remove(name)
            del self._players[name]
        for name in variants.params.keys() - self._variants:
            original = self._players[variants.of]
            self._players[name] = original.with_params(name, variants.params[name])
            self.seat_pool.add(self._players[name])
        self._variants = set(variants.params)

    def play(
        self, pairing: Pairing, seats: Mapping[str, HostedSeat], same_deals: bool = False
    ) -> tuple[Record, list[LogEntry]]:
        """Return a game's record, and what the players printed and did wrong in it."""
        number, round_number, names = pairing
        seeded_by = [""] * len(names) if same_deals else names
        faults = []

        def on_fault(fault: Fault) -> None:
            name, forfeit = names[fault.seat], fault.forfeit
            self._at_fault.add(name)
            text = f"{forfeit.traceback}{forfeit.termination}: {forfeit.reason}"
            text = self.without_copy(name, text)
            entry = LogEntry(name, number, text, is_fault=True, forfeit=forfeit, ply=fault.ply)
            faults.append(entry)
            forfeit.reason = self.without_paths(name, forfeit.reason)

        where = f" in game {number}, which is not stored"
        with game_errors(self._conditions.game, self._game, where):
            seeds = beginning(
                self._game, self._conditions, seeded_by, round_number, self._revisions
            )
            in_order = [seats[name] for name in names]
            record = self.seat_pool.referee(names, in_order, seeds, self._rank_by, on_fault).play()
            check_storable(record)
        notices = self.clean_up(seats, number)
        pair = pair_of(round_number) if self.is_paired else None
        record = record.numbered(number, round_number, pair=pair)
        return record, printed_in(self._game, record, seats) + faults + notices

    @contextmanager
    def seated(self, names: Sequence[str]) -> Iterator[dict[str, HostedSeat]]:
        """Yield the players' seats, and raise at the end if their files are not as hashed."""
        if self._outage:  # The run is stopping, and should not wait for the service again.
            raise self._outage
        self._at_fault.clear()
        try:
            with self.seat_pool.seated(names) as seats:
                yield seats
        except Outage as outage:
            self._outage = outage
            raise
        except Exception:  # A missing file is the better explanation of whatever followed.
            self._raise_if_code_changed(names, names)
            raise
        self._raise_if_code_changed(names, self._at_fault)

    def _raise_if_code_changed(self, names: Sequence[str], at_fault: Container[str]) -> None:
        for name in names:
            # Outside the sandbox, a strategy may add files to its own folders.
            closed = self._conditions.isolation == "sandbox" or name in at_fault
            snapshot = self._players[name].snapshot
            raise_if_code_changed(name, snapshot.changed_path(thoroughly=name in at_fault))
            raise_if_code_changed(name, snapshot.added_path() if closed else None)

    def raise_unless_players_load_fault(self, name: str, forfeit: Forfeit) -> None:
        """Return if it is the player's own fault that it cannot start."""
        self._at_fault.add(name)
        control_seat = self.seat_pool.control_for(name)
        raise_unless_players_load_fault(name, forfeit, self._conditions, control_seat)
        player = self._players[name]
        source, importing = player.source, self.seat_pool.importing_seat
        runtime = player.program.runtime if player.program else None
        raise_if_runtime_fails(name, runtime, self._conditions)
        if adapter := source.adapter:
            modules = {**built_ins(), **adapter.modules}
            alone = replace(adapter, modules=modules, files=source.files, texts=source.texts)
            with closing(importing(alone)) as control:
                raise_if_adapter_fails(player.spec.adapter, control, self._conditions)
        if (library := source.library) and (module := dependency_at_fault(forfeit, library)):
            with closing(importing(Source(module, library, library=library))) as control:
                raise_if_dependency_fails(module, control, self._conditions)

    def clean_up(self, seats: Mapping[str, HostedSeat], game: int | None) -> list[LogEntry]:
        """Free what a game left behind. Return the notices that are new for these players."""
        entries = []
        for name, seat in seats.items():
            notices = seat.clean_up()
            if game and seat.idle_seconds > _NOTABLE_IDLE_SECONDS + 4 * sum(seat.seconds):
                notices.append(Notice.waits(seat.idle_seconds))
            for notice in notices:
                if (name, notice.kind) not in self._noticed:
                    self._noticed.add((name, notice.kind))
                    text = f"warning: it {notice.text}"
                    entries.append(LogEntry(name, game, text, is_fault=True, notice=notice))
        return entries

    def must_be_replaced(self) -> bool:
        """Say whether strategies in the worker's own process have left too much in it."""
        if self._conditions.isolation != "none":
            return False
        try:
            os.close(lowest_free := os.dup(0))
        except OSError:
            return True
        return lowest_free > _MAX_LEFT_DESCRIPTORS or threading.active_count() > _MAX_LEFT_THREADS

    def without_copy(self, name: str, text: str) -> str:
        """Name a submission's files as its author knows them, without the cache's folder."""
        if folders := self._players[name].source.import_path:
            return text.replace(min(folders, key=len) + os.sep, "")
        return text

    def without_paths(self, name: str, reason: str) -> str:
        """Drop the paths that differ from run to run and from machine to machine."""
        temporary = re.escape(tempfile.gettempdir())
        reason = re.sub(rf"""{temporary}[^\s'"]*""", "<temporary>", reason)
        source = self._players[name].source
        folders = [source.library, source.home, *source.import_path]
        folders += map(os.path.dirname, source.paths)
        for folder in sorted((f for f in folders if len(f) > 1), key=len, reverse=True):
            reason = reason.replace(folder + os.sep, "")
        return reason
