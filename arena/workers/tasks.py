"""The work of one worker: trying a strategy out, and playing a block of games."""

import os
import re
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from arena.errors import ArenaError
from arena.game import Game
from arena.host.source import Source
from arena.host.strategy import HostConfig
from arena.players.installed import observer_modules
from arena.plugins.games import describe_game, find_game
from arena.referee import loop
from arena.referee.conditions import Limits
from arena.referee.record import Record
from arena.referee.seat import Forfeit
from arena.referee.seeds import game_seeds
from arena.seats.hosted import HostedSeat
from arena.seats.pool import SeatPool
from arena.storage.logs import LogEntry
from arena.text import describe_error, one_line

BLOCK_SECONDS = 1.0


def brief(
    source: Source, params: Mapping[str, Any], game_name: str, game: Game, limits: Limits
) -> HostConfig:
    modules = observer_modules(game)
    return HostConfig(source, params, game_name, game.observer, modules, limits.move_seconds)


@dataclass(frozen=True)
class Job:
    """What every worker of a run is told, once."""

    game: str
    rules: Mapping[str, Any]
    limits: Limits
    isolation: str
    seed: str
    revisions: Mapping[str, int]
    sources: Mapping[str, Source]
    params: Mapping[str, Mapping[str, Any]]
    workers: int

    def seat_pool(self, game: Game) -> SeatPool:
        configs = {
            name: brief(source, self.params[name], self.game, game, self.limits)
            for name, source in self.sources.items()
        }
        return SeatPool(configs, self.limits, self.isolation, self.workers)


@dataclass(frozen=True)
class Block:
    """Some rounds of one pair. `names` are in name order, and `index` counts pairs from 0."""

    names: tuple[str, str]
    rounds: Sequence[int]
    index: int = 0
    pairs: int = 1

    def game(self, round_number: int) -> int:
        return (round_number - 1) * self.pairs + self.index + 1

    def seating(self, round_number: int) -> tuple[str, str]:
        return self.names if round_number % 2 else (self.names[1], self.names[0])


class Played(NamedTuple):
    """The first games of a block: as many as began within `BLOCK_SECONDS`."""

    block: Block
    records: list[Record]
    notes: list[LogEntry]
    seconds: list[float]
    """The wall time from the block's start to the end of each game."""


class LoadResult(NamedTuple):
    name: str
    reason: str
    """Why the player cannot start, or nothing."""
    notes: list[LogEntry]


class WorkerState:
    """A worker's game and seats."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._game = find_game(job.game, job.rules)
        self._seat_pool = job.seat_pool(self._game)
        if job.isolation == "none" and job.sources:
            os.chdir(next(iter(job.sources.values())).home)

    def audition(self, name: str) -> LoadResult:
        """Import and construct a strategy, as its first game would."""
        notes, reason = [], ""
        with self._seat_pool.seated([name]) as seats:
            try:
                seats[name].begin(0)
            except Forfeit as fault:
                reason = one_line(self._portable(name, fault.reason))
                notes.append(
                    LogEntry(name, None, f"{fault.traceback}did not start: {reason}", True)
                )
                seats[name].close()
            return LoadResult(name, reason, _printed(seats, None) + notes)

    def play(self, block: Block) -> Played:
        played = Played(block, [], [], [])
        with self._seat_pool.seated(block.names) as seats:
            started = time.monotonic()
            for round_number in block.rounds:
                played.records.append(self._play_round(block, round_number, seats, played.notes))
                played.seconds.append(time.monotonic() - started)
                if played.seconds[-1] > BLOCK_SECONDS:
                    break
        return played

    def memory(self, name: str) -> int:
        """Return the most bytes that a player's process was seen to hold."""
        with self._seat_pool.seated([name]) as seats:
            return seats[name].resident_bytes

    def _play_round(
        self,
        block: Block,
        round_number: int,
        seats: Mapping[str, HostedSeat],
        notes: list[LogEntry],
    ) -> Record:
        names, number = block.seating(round_number), block.game(round_number)
        seeds = game_seeds(self._job.seed, names, round_number, self._job.revisions)
        faults = []

        def log_fault(seat: int, fault: Forfeit) -> None:
            text = f"{fault.traceback}{fault.termination}: {fault.reason}"
            faults.append(LogEntry(names[seat], number, text, True))
            fault.reason = self._portable(names[seat], fault.reason)

        try:
            record = loop.play(self._game, names, [seats[n] for n in names], seeds, log_fault)
        except (ArenaError, OSError):
            raise
        except Exception as error:
            raise ArenaError(
                f"The game {describe_game(self._job.game, self._game)} failed in game {number}, "
                f"which is not stored: {describe_error(error)}"
            ) from error
        notes += _printed(seats, number) + faults
        return replace(record, round_number=round_number, game=number)

    def _portable(self, name: str, reason: str) -> str:
        """Drop the paths that differ from run to run and from machine to machine."""
        scratch = re.escape(tempfile.gettempdir())
        reason = re.sub(rf"""{scratch}[^\s'"]*""", "<temporary>", reason)
        source = self._job.sources[name]
        places = [source.library, source.home, *map(os.path.dirname, source.paths)]
        for place in sorted((p for p in places if len(p) > 1), key=len, reverse=True):
            reason = reason.replace(place + os.sep, "")
        return reason

    def close(self) -> None:
        self._seat_pool.close()


def _printed(seats: Mapping[str, HostedSeat], game: int | None) -> list[LogEntry]:
    outputs = {name: seat.take_output() for name, seat in seats.items()}
    return [LogEntry(name, game, text) for name, text in outputs.items() if text]
