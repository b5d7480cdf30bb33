"""Test games of one strategy against the built-in `random`, under tournament conditions."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import chain, pairwise
from math import isfinite
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from arena.authoring.checks.jobs import Allowance, Deadline
from arena.players.player import RANDOM, ExclusionKind, Player, PlayerSpec
from arena.players.resolve import resolve
from arena.players.seats.notices import Notice, NoticeKind
from arena.players.seats.program.uci.options import searches_by_the_clock
from arena.referee.record import Record, Timing
from arena.results.storage.logs import LogEntry
from arena.results.storage.run_spec import RunSpec
from arena.runner import dispatch, interrupts
from arena.runner.match import with_distinct_names
from arena.runner.workers.pool import WorkerPool
from arena.runner.workers.tasks import BlockResult, LoadResult, PlayBlock
from arena.sandbox.limits import MB, Usage
from arena.text import counted, listed
from arena.tournament.formats.blocks import block_of

_ENOUGH_SECONDS = 10
_HARMLESS_GROWTH = Usage(resident_bytes=MB, reserved_bytes=8 * MB)


class Level(Enum):
    OK = auto()
    WARNING = auto()
    FAILURE = auto()


class Finding(NamedTuple):
    level: Level
    text: str
    """It completes a sentence that starts with the player's name."""


class SlowestMove(NamedTuple):
    seconds: float
    game: int
    ply: int


@dataclass
class Tryout:
    """One player's test games, and what they showed."""

    spec: RunSpec
    """A match of the player, who is the first, against `random` in every other seat."""
    same_deals: bool = False
    """Whether every player's tryout has the same seats, deals and generators."""
    with_replays: bool = True
    allowance: Allowance = field(default_factory=Allowance)
    deadline: Deadline = field(default_factory=Deadline)
    """It never passes by itself, but it is cancelled when the whole check stops."""
    findings: list[Finding] = field(default_factory=list)
    loads: dict[str, LoadResult] = field(default_factory=dict)
    records: list[Record] = field(default_factory=list)
    log: list[LogEntry] = field(default_factory=list)
    """All players' entries for those games."""
    seconds: list[float] = field(default_factory=list)
    """The wall time of each of those games."""
    spent_seconds: float = 0.0
    """How much of the allowance is used."""
    lacks_games: bool = False
    lacks_replays: bool = False
    """These two say that the allowance was too small for all the games, or all the replays."""

    @property
    def player(self) -> Player:
        return dispatch.with_exclusion(self.spec.players[0], self.loads)

    @property
    def own_log(self) -> list[LogEntry]:
        """The player's entries, from its start-up on."""
        name = self.player.name
        start_up = self.loads[name].log if name in self.loads else []
        return [entry for entry in [*start_up, *self.log] if entry.player == name]

    @property
    def slowest_move(self) -> SlowestMove | None:
        timings = ((r.game, r.timing[r.players.index(self.player.name)]) for r in self.records)
        moves = (SlowestMove(t.max_seconds, g, t.slowest_ply) for g, t in timings if t.slowest_ply)
        return max(moves, default=None)

    @property
    def own_timings(self) -> list[Timing]:
        name = self.spec.players[0].name
        return [record.timing[record.players.index(name)] for record in self.records]

    @property
    def own_moves(self) -> int:
        return sum(timing.moves for timing in self.own_timings)

    @property
    def seconds_a_move(self) -> float:
        return sum(timing.wall_seconds or 0 for timing in self.own_timings) / max(self.own_moves, 1)

    @property
    def overhead_seconds(self) -> float:
        """What a game takes besides the player's moves. Some games start a process too."""
        games = zip(self.seconds, self.own_timings, strict=True)
        return min(seconds - (timing.wall_seconds or 0) for seconds, timing in games)

    @property
    def lacks_seats(self) -> bool:
        return self.lacks_games and len(self.records) < len(self.spec.seats)

    @property
    def has_time_for_a_game(self) -> bool:
        if len(self.records) < len(self.spec.seats):
            return self.allowance.has_room_for_a_seat(self.spent_seconds, fmean(self.seconds))
        if self.spec.network_players:  # Its games may cost money.
            return False
        # Leave time for one replay too, which tells more than another game would.
        return self.allowance.has_room_for(2, self.spent_seconds, fmean(self.seconds))

    @property
    def has_time_for_a_replay(self) -> bool:
        has_room = self.allowance.has_room_for(1, self.spent_seconds, fmean(self.seconds))
        return has_room and not self.spec.network_players

    def passes(self, strict: bool) -> bool:
        allowed = [Level.OK] if strict else [Level.OK, Level.WARNING]
        return all(finding.level in allowed for finding in self.findings)


def run_tryout(tryout: Tryout, games: int) -> Tryout:
    """Fill in a new tryout. It plays from 1 game up to `games`, or one a seat if that is more."""
    player = tryout.player
    tryout.findings = [
        Finding(Level.WARNING, f"is entered from {player.origin}, and {file} is passed over.")
        for file in player.passed_over
    ]
    with interrupts.deferred():
        tryout.findings += _examine(tryout, max(games, len(tryout.spec.seats)))
    return tryout


def against_random(spec: RunSpec, player: Player) -> RunSpec:
    opponent = resolve(PlayerSpec(RANDOM, "random"), Path(spec.home))
    players = tuple(with_distinct_names([player, *[opponent] * (len(spec.seats) - 1)]))
    # One worker, so that one process plays all the games, and state carries over.
    return replace(spec, players=players, workers=1)


def _examine(tryout: Tryout, games: int) -> Iterator[Finding]:
    if exclusion := tryout.player.exclusion:
        what = "does not install" if tryout.player.spec.package else "cannot start"
        if tryout.player.was_not_run:
            what = "cannot be run on this machine"
        yield Finding(Level.FAILURE, f"{what}: {exclusion.message}")
        return
    started = time.monotonic()
    with tryout.deadline.pool(tryout.spec) as workers:
        tryout.loads = dispatch.load_check(workers, tryout.spec.names)
        load_seconds = time.monotonic() - started
        if exclusion := tryout.loads[tryout.player.name].exclusion:
            other_game = exclusion.kind is ExclusionKind.OTHER_GAME
            game = f", which is {tryout.spec.conditions.game}" if other_game else ""
            yield Finding(Level.FAILURE, f"does not load: {exclusion.message}{game}")
            return
        yield Finding(Level.OK, f"loads, with isolation {tryout.spec.conditions.isolation}")

        enough, leftovers = time.monotonic() + _ENOUGH_SECONDS, []
        for result in _play(tryout, workers, range(1, games + 1)):
            [record] = result.records
            tryout.records.append(record)
            tryout.seconds += result.seconds
            tryout.log += result.logs.get(record.game, [])
            leftovers.append(result.leftovers[tryout.player.name])
            if record.forfeits:
                text = f"forfeits game {record.game} ({record.termination}): {record.detail}"
                yield Finding(Level.FAILURE, text)
                return
            had_every_seat = record.game % len(record.players) == 0
            if record.game == games:
                break
            if time.monotonic() > enough and (had_every_seat or _waits(tryout)):
                break
            if not tryout.has_time_for_a_game:
                tryout.lacks_games = True
                break
    yield from _limits(tryout, result.peak_bytes[tryout.player.name])
    yield from _warnings(tryout, leftovers)
    # Skip the two replays for a bot that sleeps, and for an engine that cannot repeat itself.
    if tryout.with_replays and not (_waits(tryout) or searches_by_the_clock(tryout.player.spec)):
        tryout.spent_seconds += load_seconds  # They load the player again.
        yield from _repeatability(tryout)


def _notices(tryout: Tryout) -> dict[NoticeKind, Notice]:
    return {entry.notice.kind: entry.notice for entry in tryout.own_log if entry.notice}


def _waits(tryout: Tryout) -> bool:
    return NoticeKind.WAITS in _notices(tryout)


def _warnings(tryout: Tryout, leftovers: list[Usage]) -> Iterator[Finding]:
    notices = _notices(tryout)
    # A slow leak does not reach its allowance in these few games, but grows in each of them.
    processes = 2 if tryout.spec.conditions.paired else 1
    growths = [after.since(before) for before, after in pairwise(leftovers[::processes])]
    if len(growths) > 1 and NoticeKind.LEAKS not in notices:
        least = Usage(*map(min, zip(*growths, strict=True)))
        if leak := least.describe_beyond(_HARMLESS_GROWTH):
            notices[NoticeKind.LEAKS] = Notice.leaks(f"{leak} in every game")
    for notice in notices.values():
        yield Finding(Level.WARNING, notice.text)


def _limits(tryout: Tryout, memory: int) -> Iterator[Finding]:
    limits = tryout.spec.conditions.limits
    taken = sorted({record.players.index(tryout.player.name) for record in tryout.records})
    seats = listed([f"as {tryout.spec.seats[seat]}" for seat in taken])
    games = counted(len(tryout.records), "game")
    yield Finding(Level.OK, f"plays legal moves {seats}, in {games}")
    if late := [entry.forfeit for entry in tryout.own_log if entry.forfeit]:
        yield Finding(Level.WARNING, f"fails in game_over: it {late[0].reason}")
    allowed = f" of {1000 * limits.move_seconds:,.10g}" if isfinite(limits.move_seconds) else ""
    time_used = "it had no move to make"
    if slowest := tryout.slowest_move:
        took = f"{1000 * slowest.seconds:,.1f}{allowed} ms"
        time_used = f"its slowest move took {took} (game {slowest.game}, move {slowest.ply})"
    if tryout.spec.network_players:
        time_used = f"a move took {tryout.seconds_a_move:,.2f} s on average, with its waiting"
    elif limits.game_seconds:
        banks = (r.time_left[r.players.index(tryout.player.name)] for r in tryout.records)
        least = min(chain(*banks), default=limits.game_seconds)
        time_used += f", and no move began with less than {least:,.3f} s in its bank"
    yield Finding(Level.OK, f"keeps to time: {time_used}")
    if memory:
        held = f"{memory / 2**20:,.0f} of {limits.memory_mb:,} MB"
        yield Finding(Level.OK, f"keeps to memory: it held {held}")


def _repeatability(tryout: Tryout) -> Iterator[Finding]:
    """Play the same games in a new process: first in the same order, and then backward."""
    rounds = range(1, len(tryout.records) + 1)

    def first_difference(order: Iterable[int]) -> int | None:
        for number in order:
            if not tryout.has_time_for_a_replay:
                tryout.lacks_replays = True
                break
            [again] = _play(tryout, workers, [number])
            if again.records[0] != tryout.records[number - 1]:
                return number
        return None

    if not tryout.has_time_for_a_replay:
        tryout.lacks_replays = True
        return
    with tryout.deadline.pool(tryout.spec) as workers:
        dispatch.load_check(workers, tryout.spec.names)
        if game := first_difference(rounds):
            yield Finding(
                Level.WARNING,
                f"does not repeat itself from a seed: game {game} came out differently. "
                "Take all chance from rng, and read no clock.",
            )
            return
        if tryout.lacks_replays:
            return
        yield Finding(Level.OK, "repeats itself from a seed")
        if game := first_difference(reversed(rounds)):
            yield Finding(
                Level.WARNING,
                f"keeps state between games: game {game} came out differently after other games. "
                "Keep state on self, not in the class or the module.",
            )
        elif not tryout.lacks_replays:
            yield Finding(Level.OK, "keeps no state between games that changes its moves")


def _play(tryout: Tryout, workers: WorkerPool, rounds: Iterable[int]) -> Iterator[BlockResult]:
    for result in play_rounds(tryout.spec, workers, rounds, tryout.same_deals):
        tryout.spent_seconds += result.seconds[-1]
        yield result


def play_rounds(
    match: RunSpec, workers: WorkerPool, rounds: Iterable[int], same_deals: bool
) -> Iterator[BlockResult]:
    """Play these rounds one at a time, in this order."""
    # With the same deals, the names must not decide the seats either.
    names = [player.name for player in match.players] if same_deals else match.names
    for number in rounds:
        yield dispatch.run_task(workers, PlayBlock(block_of(names, [number]), same_deals))
