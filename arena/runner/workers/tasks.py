"""What a worker can be asked to do. A task and its result are pickled across the pipe."""

import time
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

from arena.errors import CannotRunHere
from arena.players.player import Exclusion, ExclusionKind
from arena.players.seats.hosted import HostedSeat
from arena.referee.bank import new_bank
from arena.referee.record import Record
from arena.referee.seat import Cause, Forfeit
from arena.results.storage.logs import LogEntry
from arena.runner.workers.state import Variants, WorkerState
from arena.sandbox.limits import Usage
from arena.text import one_line
from arena.tournament.formats.blocks import Block

_BLOCK_SECONDS = 1.0
_BLOCK_SECONDS_IF_SHORT_OF_MEMORY = 10.0
Result = TypeVar("Result", covariant=True)


class Task(Protocol[Result]):
    def run(self, worker: WorkerState) -> Result: ...


class LoadResult(NamedTuple):
    name: str
    exclusion: Exclusion | None
    log: list[LogEntry]


@dataclass(frozen=True)
class LoadCheck:
    """Import and construct a strategy, as its first game would."""

    name: str
    variants: Variants | None = None

    def run(self, worker: WorkerState) -> LoadResult:
        worker.enter(self.variants)
        with worker.seated([self.name]) as seats:
            try:
                seats[self.name].begin(0, 0, new_bank(worker.limits))
            except Forfeit as fault:
                seats[self.name].close()
                exclusion = self._exclusion(worker, fault)
                reason = exclusion.message.removeprefix("it ")
                text = f"{fault.traceback}{exclusion.outcome}: {reason}"
                text = worker.without_copy(self.name, text)
                entry = LogEntry(self.name, None, text, is_fault=True, forfeit=fault)
                return LoadResult(self.name, exclusion, [*self._output(seats[self.name]), entry])
            notices = worker.clean_up(seats, None)
            return LoadResult(self.name, None, self._output(seats[self.name]) + notices)

    def _exclusion(self, worker: WorkerState, fault: Forfeit) -> Exclusion:
        try:
            worker.raise_unless_players_load_fault(self.name, fault)
        except CannotRunHere as error:
            return Exclusion.of(error)
        reason = one_line(worker.without_paths(self.name, fault.reason))
        if fault.cause is Cause.REFUSED:
            reason += " (refused by the sandbox)"
        kind = ExclusionKind.OTHER_GAME if fault.cause is Cause.OTHER_GAME else ExclusionKind.FAILED
        return Exclusion(kind, f"it {reason}")

    def _output(self, seat: HostedSeat) -> list[LogEntry]:
        return [LogEntry(self.name, None, text) for _, text in seat.take_output()]


class BlockResult(NamedTuple):
    records: list[Record]
    logs: dict[int, list[LogEntry]]
    """By game number, for the games that have any entries."""
    seconds: list[float]
    """The wall time from the block's start to the end of each game."""
    unplayed: Block
    peak_bytes: dict[str, int]
    """The most memory that each player's process has been seen to hold."""
    leftovers: dict[str, Usage]
    """What the games so far have left in each player's process."""


@dataclass(frozen=True)
class PlayBlock:
    """Play a block's first games: as many as begin within `_BLOCK_SECONDS`.

    Where memory is short, whoever plays the rest may have to load the players again. So the limit
    is then longer, and leaves out the first game, which includes loading them.
    """

    block: Block
    same_deals: bool = False
    """Whether the seeds ignore the names, so that players' moves can be compared."""
    variants: Variants | None = None

    def run(self, worker: WorkerState) -> BlockResult:
        worker.enter(self.variants)
        records, logs, ends, is_time_up = [], {}, [], False
        started, limit = time.monotonic(), _BLOCK_SECONDS
        # In a paired run, each game has other processes than the one before.
        sittings = [[pairing] for pairing in self.block] if worker.is_paired else [self.block]
        for sitting in sittings:
            with worker.seated(sitting[0].players) as seats:
                for pairing in sitting:
                    record, log = worker.play(pairing, seats, self.same_deals)
                    records.append(record)
                    if log:
                        logs[pairing.game] = log
                    ends.append(time.monotonic() - started)
                    if worker.seat_pool.is_short_of_memory:
                        limit = ends[0] + _BLOCK_SECONDS_IF_SHORT_OF_MEMORY
                    is_time_up = ends[-1] > limit or worker.must_be_replaced()
                    if is_time_up:
                        break
            if is_time_up:
                break
        peak_bytes = {name: seat.resident_bytes for name, seat in seats.items()}
        leftovers = {name: seat.leftovers for name, seat in seats.items()}
        return BlockResult(records, logs, ends, self.block[len(records) :], peak_bytes, leftovers)
