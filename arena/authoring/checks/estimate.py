"""How long a run will take, from its players' tryouts and from a few of its own games."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from statistics import fmean
from typing import NamedTuple

from arena.authoring.checks.jobs import Deadline, OutOfTime, jobs_at_once, side_by_side
from arena.authoring.checks.tryout import Tryout
from arena.results.storage.run_spec import RunSpec
from arena.runner import dispatch, interrupts
from arena.runner.listener import Listener
from arena.runner.workers.pool import WorkerPool
from arena.runner.workers.tasks import BlockResult, PlayBlock
from arena.sandbox.cgroup import usable_cores
from arena.tournament.formats.base import Format
from arena.tournament.formats.blocks import block_of

_SAMPLE_GAMES = 40
_LEAST_BUSY_SHARE = 0.01
_MARGIN = 2  # A game between good players is about twice as long as one against `random`.
Lineup = tuple[str, ...]


class Estimate(NamedTuple):
    games: int
    seconds: float
    workers: int
    is_limit: bool
    """Whether the run may end after far fewer games."""
    tie_break_games: int
    """How many more games there can be."""
    is_rough: bool
    """Whether it rests on the games against `random` alone."""


@dataclass(frozen=True)
class Timings:
    """What is known of the players' speed."""

    spec: RunSpec
    tryouts: Mapping[str, Tryout]
    """Those of the players who start."""
    samples: Mapping[Lineup, BlockResult] = field(default_factory=dict)

    def estimate(self, schedule: Format) -> Estimate:
        names, workers = list(self.tryouts), self.spec.workers
        paces = [self.seconds_a_game(tuple(lineup)) for lineup in schedule.sample(names)]
        # A format that stops early gives most games to a few players, who may be the slowest.
        pace = max(paces) if schedule.stops_early else fmean(paces)
        games = schedule.planned_games(names)
        seconds = games * pace / min(workers, usable_cores() / self._busy_share)
        more = schedule.max_games(names) - games
        return Estimate(games, seconds, workers, schedule.stops_early, more, not self.samples)

    def seconds_a_game(self, lineup: Lineup) -> float:
        tryouts = [self.tryouts[name] for name in lineup]
        overhead = sum(tryout.overhead_seconds for tryout in tryouts)
        if not (sample := self.samples.get(lineup)):
            return overhead + self._length(tryouts) * fmean(t.seconds_a_move for t in tryouts)
        ends, warm_up = sample.seconds, self._warm_up_games
        if len(ends) > warm_up:
            return (ends[-1] - ends[warm_up - 1]) / (len(ends) - warm_up)
        thinking = (sum(t.wall_seconds or 0 for t in record.timing) for record in sample.records)
        return overhead + fmean(thinking)

    def has_time_for(self, lineup: Lineup, games: int, deadline: Deadline) -> bool:
        """Games that are cut off tell nothing, so none should begin that is unlikely to end."""
        if self.spec.network_players.intersection(lineup):  # Its games may cost money.
            return False
        margin = 1 if self.samples else _MARGIN
        return margin * games * self.seconds_a_game(lineup) < deadline.seconds_left

    def with_samples(self, schedule: Format, deadline: Deadline, listener: Listener) -> "Timings":
        """Time some of the run's lineups, the quickest first, until the deadline."""
        distinct = {tuple(lineup) for lineup in schedule.sample(list(self.tryouts))}
        lineups = sorted(distinct, key=self.seconds_a_game)
        rounds = range(1, max(_SAMPLE_GAMES // len(lineups), 2 * self._warm_up_games) + 1)

        def sample(lineup: Lineup, workers: WorkerPool) -> BlockResult | None:
            if self.has_time_for(lineup, 1, deadline):
                with suppress(OutOfTime):  # One task is enough, whatever it leaves unplayed.
                    return dispatch.run_task(workers, PlayBlock(block_of(lineup, rounds)))
            return None

        at_once = jobs_at_once(self.spec)
        with interrupts.deferred(), deadline.pool(replace(self.spec, workers=at_once)) as workers:
            jobs = [("Timing some games", partial(sample, lineup, workers)) for lineup in lineups]
            results = side_by_side(jobs, at_once, deadline, listener)
        return replace(self, samples={k: v for k, v in zip(lineups, results, strict=True) if v})

    @property
    def _busy_share(self) -> float:
        """The share of its time in which a worker needs a core, and does not wait for a service."""
        paces = {name: tryout.seconds_a_move for name, tryout in self.tryouts.items()}
        waiting = sum(paces.get(name, 0) for name in self.spec.network_players)
        return max(1 - waiting / sum(paces.values()), _LEAST_BUSY_SHARE) if waiting else 1

    @property
    def _warm_up_games(self) -> int:
        """The first game starts processes. With pairs, the second does too."""
        return 2 if self.spec.conditions.paired else 1

    def _length(self, tryouts: Sequence[Tryout]) -> float:
        """Guess how many moves these players make. A good player beats `random` in fewer."""
        if forfeits := [t.records[-1] for t in tryouts if t.records[-1].forfeits]:
            return min(len(record.moves) - record.opening + 1 for record in forfeits)
        whole = [r for sample in self.samples.values() for r in sample.records if not r.forfeits]
        records = whole or [record for tryout in tryouts for record in tryout.records]
        return fmean(len(record.moves) - record.opening for record in records)
