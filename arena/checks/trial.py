"""Trying one strategy under tournament conditions, against the built-in `random`."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from arena.players.player import Entrant, PlayerSpec
from arena.players.resolve import resolve
from arena.referee.record import Record
from arena.runner import interrupts
from arena.runner.prepare import Plan
from arena.storage.logs import LogEntry
from arena.text import counted
from arena.workers import pool
from arena.workers.tasks import Block, LoadResult, Played

CHECK_OPPONENT = "frog-arena/random"
_ENOUGH_SECONDS = 10


class Finding(NamedTuple):
    level: Literal["ok", "warning", "FAIL"]
    text: str


@dataclass
class Trial:
    plan: Plan
    """A match of the strategy, which is the first entrant, against its sparring partner."""
    findings: list[Finding] = field(default_factory=list)
    auditions: dict[str, LoadResult] = field(default_factory=dict)
    records: list[Record] = field(default_factory=list)
    notes: list[LogEntry] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.plan.entrants[0].name

    def passes(self, strict: bool) -> bool:
        faults = ("FAIL", "warning") if strict else ("FAIL",)
        return not any(finding.level in faults for finding in self.findings)


def against_random(plan: Plan, entrant: Entrant) -> Plan:
    """Return the plan's conditions for a match of one entrant against the sparring partner."""
    name = "random" if entrant.name != "random" else "random (2)"
    pair = [entrant, resolve(PlayerSpec(CHECK_OPPONENT, name), plan.settings.home)]
    job = replace(
        plan.job,
        sources={player.name: player.source for player in pair if player.source},
        params={player.name: player.entry.params for player in pair},
        workers=1,  # So that one process plays all the games, and state carries over.
    )
    return replace(plan, entrants=pair, job=job)


def examine(trial: Trial, games: int) -> Iterator[Finding]:
    """Run the trial, and yield each finding as it is made."""
    with interrupts.deferred():
        for finding in _examine(trial, games):
            trial.findings.append(finding)
            yield finding


def _examine(trial: Trial, games: int) -> Iterator[Finding]:
    job = trial.plan.job
    if reason := trial.plan.entrants[0].reason:
        yield Finding("FAIL", f"does not install: {reason}")
        return
    with pool.local_pool(job) as workers:
        trial.auditions = pool.audition(workers, job.sources)
        if reason := trial.auditions[trial.name].reason:
            yield Finding("FAIL", f"does not load: it {reason}")
            return
        yield Finding("ok", f"loads, with isolation {job.isolation}")

        deadline = time.monotonic() + _ENOUGH_SECONDS
        for played in _rounds(trial, workers, range(1, games + 1)):
            trial.records += played.records
            trial.notes += played.notes
            record = trial.records[-1]
            if record.at_fault is not None:
                yield Finding(
                    "FAIL", f"forfeits game {record.game} ({record.termination}): {record.detail}"
                )
                return
            if time.monotonic() > deadline and record.game % 2 == 0:
                break
        memory = workers.submit("memory", trial.name).result()
    yield from _conduct(trial, memory)
    yield from _repeatability(trial)


def _conduct(trial: Trial, memory: int) -> Iterator[Finding]:
    limits, seats = trial.plan.job.limits, " and as ".join(trial.plan.game.seats)
    yield Finding("ok", f"plays legal moves as {seats}, in {counted(len(trial.records), 'game')}")
    if late := [note for note in trial.notes if note.is_fault and note.player == trial.name]:
        yield Finding(
            "warning", f"fails in game_over: it {late[0].text.splitlines()[-1].partition(': ')[2]}"
        )
    slowest = max(r.timing[r.players.index(trial.name)].max_seconds for r in trial.records)
    allowed = f"{1000 * limits.move_seconds:,.10g} ms"
    yield Finding("ok", f"keeps to time: its slowest move took {1000 * slowest:,.1f} of {allowed}")
    if memory:
        yield Finding(
            "ok", f"keeps to memory: it held {memory / 2**20:,.0f} of {limits.memory_mb:,} MB"
        )


def _repeatability(trial: Trial) -> Iterator[Finding]:
    """Play the same games in a new process: first in the same order, and then backward."""
    rounds = range(1, len(trial.records) + 1)

    def first_difference(order: Iterable[int]) -> int | None:
        again = (played.records[0] for played in _rounds(trial, workers, order))
        return next((r.game for r in again if r != trial.records[r.game - 1]), None)

    with pool.local_pool(trial.plan.job) as workers:
        pool.audition(workers, trial.plan.job.sources)
        if game := first_difference(rounds):
            yield Finding(
                "warning",
                f"does not repeat itself from a seed: game {game} came out differently. "
                "Take all chance from rng, and read no clock.",
            )
            return
        yield Finding("ok", "repeats itself from a seed")
        if game := first_difference(reversed(rounds)):
            yield Finding(
                "warning",
                f"keeps state between games: game {game} came out differently after other games. "
                "Keep state on self, not in the class or the module.",
            )
        else:
            yield Finding("ok", "keeps no state between games that changes its moves")


def _rounds(trial: Trial, workers: pool.WorkerPool, order: Iterable[int]) -> Iterator[Played]:
    first, second = sorted(trial.plan.job.sources)
    for number in order:
        yield from pool.play(workers, [Block((first, second), [number])])
