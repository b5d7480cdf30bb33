"""The time to plan a large Swiss round, beside the time to play it."""

import tempfile
import time
from pathlib import Path

from arena.report.listener import ReportListener
from arena.results.storage.saved_run import SavedRun
from arena.runner.tournament import run_tournament

_PLAYERS, _ROUNDS = 1000, 10


class _RoundTimer(ReportListener):
    """It keeps the run as it was before the last round, and when that round began and ended."""

    def __init__(self, folder: Path) -> None:
        super().__init__(quiet=True)
        self._folder = folder

    def stage_started(self, stored: int, planned: int) -> None:
        self.before_last_round = SavedRun(self._folder)
        self.started = time.perf_counter()

    def run_ended(self, summary: object, stopped: bool) -> None:
        self.ended = time.perf_counter()


def last_round_seconds() -> tuple[float, float]:
    """Return the time to plan the last round, which has the most to read, and to play it."""
    document = {
        "tournament": {"format": "swiss", "rounds": _ROUNDS},
        "players": [{"strategy": "scatter", "name": f"p{n}"} for n in range(_PLAYERS)],
    }
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, "run")
        timer = _RoundTimer(folder)
        run_tournament(
            document,
            timer,
            out=folder,
            resume=None,
            reuse=None,
            scheduler=None,
            workers=2,
            seed=1,
            games_per_pair=2,
            isolation="none",
        )
        run, started = timer.before_last_round, time.perf_counter()
        list(run.spec.format.next_blocks(run.spec.names, run))
        planning = time.perf_counter() - started
    return planning, timer.ended - timer.started - planning
