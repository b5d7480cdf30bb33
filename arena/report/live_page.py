"""Writing `report.html` while a run is going, in a small share of its time.

The page reloads itself, since a page that is opened from disk may fetch nothing.
"""

from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from arena.errors import ArenaError
from arena.report import files, page
from arena.report.page.file_names import FileNames
from arena.report.page.replays import Replays
from arena.results.storage.folders import display_path
from arena.results.storage.saved_run import SavedRun
from arena.results.summary import Summary

_SHARE = 0.04  # Of the run's time. The promise is 5%, and a write may take longer than the last.
_LEAST_INTERVAL = 2.0
_NEW_MOVES_A_SECOND = 400  # Drawing these for replays takes about a quarter of `_SHARE`.
_FIXED_SECONDS, _SECONDS_A_PLAYER, _SECONDS_A_GAME = 0.12, 0.005, 1e-5


def _guessed_seconds(run: SavedRun) -> float:
    """Estimate a write's time. There may be no earlier write, or the run may have grown since."""
    return _FIXED_SECONDS + _SECONDS_A_PLAYER * len(run.spec.names) + _SECONDS_A_GAME * run.count


class LivePage:
    """Writes the page as often as it can while all writes take at most 5% of the run's time."""

    def __init__(self, run: SavedRun, inform: Callable[[str], None]) -> None:
        self._folder = run.folder
        self._inform = inform
        # Kept, so that each game is drawn once and its address lasts.
        self._replays = Replays(FileNames(run.spec.players))
        self._written_games: int | None = None
        self._started = self._last_write = monotonic()
        self._seconds_spent = self._last_seconds = 0.0
        self._next_look = self._started

    def update_if_due(self) -> None:
        now = monotonic()
        allowance = _SHARE * (now - self._started) - self._seconds_spent
        if now < self._next_look or allowance < max(self._last_seconds, _FIXED_SECONDS):
            return
        self._next_look = now + _LEAST_INTERVAL
        # The games matter more than this page. If the cause lasts, the run's last write names it.
        with suppress(ArenaError, OSError):
            run = SavedRun(self._folder)
            if run.count != self._written_games and allowance >= _guessed_seconds(run):
                self._write(run, _NEW_MOVES_A_SECOND * (now - self._last_write))
                self._last_write, self._last_seconds = now, monotonic() - now
        self._seconds_spent += monotonic() - now

    def _write(self, run: SavedRun, more_moves: float) -> None:
        path = self._folder / files.PAGE
        with files.replacing(path) as stream:
            stream.write(page.render(Summary(run), more_moves, self._replays))
        if self._written_games is None:
            self._inform(f"To follow the run, open {display_path(path)}")
        self._written_games = run.count
