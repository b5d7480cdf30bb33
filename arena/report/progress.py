"""Progress and messages, on standard error."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from rich.live import Live
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from rich.text import Text

from arena.report import terminal

_SECONDS_BETWEEN_LINES = 15


class Messages:
    """Progress is redrawn in place on a terminal, and is a line now and then elsewhere."""

    def __init__(self, quiet: bool = False) -> None:
        self._quiet = quiet
        self._console = terminal.console(stderr=True)
        self._live = self._console.is_interactive and not quiet
        self._last_line = time.monotonic()

    def warn(self, text: str) -> None:
        """Say something that bears on trust in the result, even when quiet."""
        terminal.line(self._console, text, "yellow")

    def say(self, text: str) -> None:
        if not self._quiet:
            terminal.line(self._console, text)

    def status(self, text: str) -> AbstractContextManager[object]:
        return self._console.status(Text(text), spinner="line") if self._live else nullcontext()

    @contextmanager
    def progress(self, done: int, total: int) -> Iterator[Callable[[int], None]]:
        """Yield a function to call with each number of games that are newly done."""
        bar = Progress(
            *("Playing", BarColumn(), MofNCompleteColumn(), "games,"),
            *(TimeRemainingColumn(compact=True), "left"),
            console=self._console,
            transient=True,
            refresh_per_second=4,
            speed_estimate_period=120,
        )
        bar.add_task("", total=total, completed=done)
        task = bar.tasks[0]

        def advance(games: int) -> None:
            bar.advance(task.id, games)
            if not self._live and self._is_time_for_a_line():
                left = TimeRemainingColumn(compact=True).render(task)
                self.say(f"{task.completed:,.0f} of {total:,} games, {left} left")

        with bar if self._live else nullcontext():
            yield advance

    @contextmanager
    def ticker(self) -> Iterator[Callable[[str], None]]:
        """Yield a function that shows a line in place of the last one."""
        if self._live:
            with Live(Text(), console=self._console, transient=True) as live:
                yield lambda text: live.update(Text(text))
        else:
            yield lambda text: self.say(text) if self._is_time_for_a_line() else None

    def _is_time_for_a_line(self) -> bool:
        if time.monotonic() - self._last_line < _SECONDS_BETWEEN_LINES:
            return False
        self._last_line = time.monotonic()
        return True
