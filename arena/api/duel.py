"""`arena.duel`: play until it is known whether one strategy is stronger than another."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from arena.analysis.sequential import Sprt, sprt
from arena.config.settings import Tournament
from arena.formats import round_robin
from arena.referee.record import Record
from arena.report.progress import Messages
from arena.report.verdict import scoreline
from arena.results.frames import Results
from arena.runner import interrupts
from arena.runner.match import plan_match
from arena.runner.prepare import require_two
from arena.runner.recording import new_folder, recording
from arena.runner.run import Folder
from arena.storage import folders
from arena.storage.logs import LogEntry
from arena.workers import pool
from arena.workers.tasks import Played


@dataclass(frozen=True)
class Duel(Sprt):
    """The test as it ended, counted for the first player, and the saved run."""

    players: tuple[str, str]
    results: Results = field(repr=False)


def duel(
    first: str,
    second: str,
    *,
    elo0: float = 0,
    elo1: float = 20,
    alpha: float = 0.05,
    beta: float = 0.05,
    max_games: int = 20_000,
    seed: int | str | None = None,
    config: Tournament | None = None,
    workers: int | None = None,
    isolation: str | None = None,
    out: Folder = None,
    quiet: bool = False,
) -> Duel:
    """Test whether `first` leads `second` by `elo1` (H1) or only by `elo0` (H0)."""
    test = sprt(0, 0, 0, elo0, elo1, alpha, beta)
    messages, folder = Messages(quiet), Path(out) if out else None
    if folder:
        folders.check_unused(folder)
    options = {
        "seed": seed,
        "games_per_pair": max_games,
        "workers": workers,
        "isolation": isolation,
    }
    plan = plan_match("duel", [first, second], config, messages, folder, **options)
    names = plan.entrants[0].name, plan.entrants[1].name

    with interrupts.deferred(), pool.local_pool(plan.job) as worker_pool:
        auditions = pool.audition(worker_pool, plan.job.sources)
        players = plan.roster(auditions)
        require_two(players)
        with (
            new_folder(plan, players, auditions, folder) as folder,
            recording(folder, f"The games so far are in {folders.display_path(folder)}") as current,
            messages.ticker() as show,
        ):
            winners: Counter[str | None] = Counter()
            blocks = round_robin.blocks(names, plan.settings.games_per_pair)
            for records, notes in _in_round_order(pool.play(worker_pool, blocks)):
                for count, record in enumerate(records, 1):  # noqa: B007
                    winners[record.winner] += 1
                    tally = winners[names[0]], winners[None], winners[names[1]]
                    test = sprt(*tally, elo0, elo1, alpha, beta)
                    if test.verdict:
                        break
                current.add(records[:count], [n for n in notes if (n.game or 0) <= record.game])
                show(scoreline(test))
                if test.verdict:
                    current.store.describe(replace(current.manifest, games_per_pair=record.game))
                    break
    return Duel(**vars(test), players=names, results=current.results)


def _in_round_order(arrivals: Iterable[Played]) -> Iterator[tuple[list[Record], list[LogEntry]]]:
    """Hold games back until all earlier ones are in, or quick games would bias the test."""
    waiting: dict[int, Played] = {}
    due = 1
    for played in arrivals:
        waiting[played.records[0].round_number] = played
        while due in waiting:
            _, records, notes, _ = waiting.pop(due)
            due += len(records)
            yield records, notes
