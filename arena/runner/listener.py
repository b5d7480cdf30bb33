"""The events of a run. The runner prints nothing and writes no report: its listener does."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from arena.referee.record import Record
from arena.results.storage.saved_run import SavedRun
from arena.results.summary import Summary

OnGames = Callable[[Sequence[Record]], None]


class Listener(Protocol):
    def warn(self, text: str) -> None:
        """Show a warning, even when quiet."""

    def inform(self, text: str) -> None:
        """Show a message, unless quiet."""

    def status(self, text: str) -> AbstractContextManager[object]:
        """Show that a slow step is going on, while in this context."""

    def run_created(self, run: SavedRun) -> None:
        """A new run has its folder and its store, with no games yet."""

    def playing(self, run: SavedRun) -> AbstractContextManager[OnGames]:
        """Play lasts as long as this context, whose value is called with newly stored games."""

    def stage_started(self, stored: int, planned: int) -> None:
        """Play goes on with these totals, which results and reused games may have changed."""

    def waiting(self) -> None:
        """The workers have their tasks. During play, this comes ten times a second or more."""

    def run_ended(self, summary: Summary, stopped: bool) -> None:
        """No more games will come. `stopped` means that a signal or an error ended the run."""
