"""Following a run: messages and progress on standard error, and the reports in its folder."""

import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext

from rich.console import Console
from rich.live import Live
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    ProgressColumn,
    Task,
    TimeRemainingColumn,
)
from rich.text import Text

from arena.referee.record import Record
from arena.report import files, terminal
from arena.report.live_page import LivePage
from arena.results.storage.saved_run import SavedRun
from arena.results.summary import Summary
from arena.results.wording import duel_verdict
from arena.runner.listener import Listener, OnGames
from arena.tournament.formats.duel import DuelFormat
from arena.tournament.formats.matches import GameDigest

_SECONDS_BETWEEN_LINES = 15


def progress_bar(console: Console, *after: str | ProgressColumn) -> Progress:
    time_left = TimeRemainingColumn(compact=True)
    columns = "Playing", BarColumn(), MofNCompleteColumn(), "games,", time_left, *after
    return Progress(
        *columns, console=console, transient=True, refresh_per_second=4, speed_estimate_period=120
    )


class ReportListener(Listener):
    """Progress is redrawn in place on a terminal, and is a line now and then elsewhere."""

    def __init__(self, quiet: bool = False, with_reports: bool = True) -> None:
        """Without reports, a run's folder gets only run.json."""
        self._with_reports = with_reports
        self._quiet = quiet
        self._console = terminal.console(stderr=True)
        self._live = self._console.is_interactive and not quiet
        self._last_line = time.monotonic()
        self._task: Task | None = None
        self._page: LivePage | None = None

    def warn(self, text: str) -> None:
        terminal.line(self._console, text, "yellow")

    def inform(self, text: str) -> None:
        if not self._quiet:
            terminal.line(self._console, text)

    def status(self, text: str) -> AbstractContextManager[object]:
        return self._console.status(Text(text), spinner="line") if self._live else nullcontext()

    def run_created(self, run: SavedRun) -> None:
        files.write_run_json(run)

    def run_ended(self, summary: Summary, stopped: bool) -> None:
        if not self._with_reports:
            files.write_run_json(summary.run)
            return
        with self.status("Writing the reports"):
            files.write_all(summary, stopped)

    def playing(self, run: SavedRun) -> AbstractContextManager[OnGames]:
        self._page = LivePage(run, self.inform) if self._with_reports else None
        if isinstance(run.spec.format, DuelFormat):
            return self._live_score(run, run.spec.format)
        return self._progress_bar(run)

    def waiting(self) -> None:
        if self._page:
            self._page.update_if_due()

    def stage_started(self, stored: int, planned: int) -> None:
        if self._task:  # Set directly, or the bar would take copied games for a burst of speed.
            self._task.completed, self._task.total = stored, planned
            self._task.finished_time = None

    @contextmanager
    def _progress_bar(self, run: SavedRun) -> Iterator[OnGames]:
        left_label = "left at most" if run.spec.format.stops_early else "left"
        bar = progress_bar(self._console, left_label)
        bar.add_task("", total=run.planned_games, completed=run.count)
        task = self._task = bar.tasks[0]

        def on_games(records: Sequence[Record]) -> None:
            bar.advance(task.id, len(records))
            if self._is_time_for_a_line():
                left = TimeRemainingColumn(compact=True).render(task)
                self.inform(f"{task.completed:,.0f} of {task.total:,} games, {left} {left_label}")

        with bar if self._live else nullcontext():
            yield on_games

    @contextmanager
    def _live_score(self, run: SavedRun, duel: DuelFormat) -> Iterator[OnGames]:
        tally, live = duel.tally(run), Live(Text(), console=self._console, transient=True)

        def on_games(records: Sequence[Record]) -> None:
            for record in records:
                tally.add(GameDigest.of(record))
            score = "\n".join(duel_verdict.scoreline(duel.test_of(tally)))
            live.update(Text(score))
            if self._is_time_for_a_line():
                self.inform(score)

        with live if self._live else nullcontext():
            yield on_games

    def _is_time_for_a_line(self) -> bool:
        if self._live or time.monotonic() - self._last_line < _SECONDS_BETWEEN_LINES:
            return False
        self._last_line = time.monotonic()
        return True
