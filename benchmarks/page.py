"""What `report.html` costs: its size for a class, and its share of a run's time."""

import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from arena.report.listener import ReportListener
from arena.results.summary import Summary
from arena.runner.tournament import run_tournament


class PageCost(NamedTuple):
    live_share: float
    """Of the time until the last game. The workers play on meanwhile, so they lose less."""
    last_write_seconds: float
    """For all the reports."""
    megabytes: float


class _TimingListener(ReportListener):
    live_seconds = last_game = 0.0

    def waiting(self) -> None:
        started = time.perf_counter()
        super().waiting()
        self.live_seconds += time.perf_counter() - started

    def run_ended(self, summary: Summary, stopped: bool) -> None:
        self.last_game = time.perf_counter()
        super().run_ended(summary, stopped)


def page_cost(strategy: str, players: int, games_per_pair: int) -> PageCost:
    field = [{"strategy": strategy, "name": f"player {number}"} for number in range(players)]
    listener, started = _TimingListener(quiet=True), time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        run_tournament(
            {"players": field},
            listener,
            out=folder,
            resume=None,
            reuse=None,
            scheduler=None,
            workers=2,
            seed=1,
            games_per_pair=games_per_pair,
            isolation=None,
        )
        return PageCost(
            listener.live_seconds / (listener.last_game - started),
            time.perf_counter() - listener.last_game,
            Path(folder, "report.html").stat().st_size / 1e6,
        )
