"""What a worker keeps between tasks, and playing one game with it."""

import os
import re
import tempfile
from collections.abc import Mapping
from dataclasses import replace

from arena.formats.base import Pairing
from arena.plugins.games import find_game, game_errors
from arena.referee import loop
from arena.referee.record import Record
from arena.referee.seat import Forfeit
from arena.referee.seeds import game_seeds
from arena.seats.hosted import HostedSeat
from arena.seats.pool import SeatPool
from arena.storage.logs import LogEntry
from arena.storage.run_spec import RunSpec


class WorkerState:
    def __init__(self, spec: RunSpec) -> None:
        self._conditions = conditions = spec.conditions
        self._revisions = spec.revision_numbers
        self._sources = {player.name: player.source for player in spec.players if player.source}
        self._game = find_game(conditions.game, conditions.rules)
        self.seat_pool = SeatPool(spec.players, conditions, self._game, spec.workers)
        if conditions.isolation == "none" and self._sources:
            os.chdir(next(iter(self._sources.values())).home)

    def play(
        self, pairing: Pairing, seats: Mapping[str, HostedSeat]
    ) -> tuple[Record, list[LogEntry]]:
        """Return a game's record, and what the players printed and did wrong in it."""
        number, round_number, names = pairing
        seeds = game_seeds(self._conditions.seed, names, round_number, self._revisions)
        faults = []

        def log_fault(seat: int, fault: Forfeit) -> None:
            text = f"{fault.traceback}{fault.termination}: {fault.reason}"
            faults.append(LogEntry(names[seat], number, text, is_fault=True, forfeit=fault))
            fault.reason = self.without_paths(names[seat], fault.reason)

        where = f" in game {number}, which is not stored"
        with game_errors(self._conditions.game, self._game, where):
            record = loop.play(self._game, names, [seats[name] for name in names], seeds, log_fault)
        record = replace(record, round_number=round_number, game=number)
        return record, take_output(seats, number) + faults

    def without_paths(self, name: str, reason: str) -> str:
        """Drop the paths that differ from run to run and from machine to machine."""
        temporary = re.escape(tempfile.gettempdir())
        reason = re.sub(rf"""{temporary}[^\s'"]*""", "<temporary>", reason)
        source = self._sources[name]
        folders = [source.library, source.home, *map(os.path.dirname, source.paths)]
        for folder in sorted((f for f in folders if len(f) > 1), key=len, reverse=True):
            reason = reason.replace(folder + os.sep, "")
        return reason


def take_output(seats: Mapping[str, HostedSeat], game: int | None) -> list[LogEntry]:
    outputs = {name: seat.take_output() for name, seat in seats.items()}
    return [LogEntry(name, game, text) for name, text in outputs.items() if text]
