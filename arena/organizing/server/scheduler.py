"""The server's work between requests: following the organizer's files, checking, and playing."""

import time
from collections.abc import Callable
from pathlib import Path

from arena.errors import ArenaError
from arena.organizing.server.checks import Checks
from arena.organizing.server.course import read_course, stamps_of
from arena.organizing.server.leaderboard import Leaderboard
from arena.organizing.server.term import Term

_STEP_SECONDS = 0.5
_QUIET_SECONDS = 0.4  # A file that has just changed may be half written.
_RETRY_SECONDS = 3


class Scheduler:
    def __init__(self, term: Term, file: str, log: Callable[[str], None]) -> None:
        self.term, self._file, self._log = term, file, log
        self.checks = Checks(term, log)
        self.leaderboard = Leaderboard(term, Path(file), log)
        self.mistake = ""
        """In the organizer's files. Until it is corrected, the earlier settings hold."""
        self._stamps = term.course.stamps
        self._read_at: float | None = None
        self._is_stopped = False

    def run(self) -> None:
        try:
            while not self._is_stopped:
                self.term.changed.clear()
                self.step()
                self.term.changed.wait(_STEP_SECONDS)
        finally:
            self.checks.close()
            self.leaderboard.close()

    def stop(self) -> None:
        self._is_stopped = True
        self.term.changed.set()

    def step(self) -> None:
        self._follow_files()
        self.checks.step()
        self.leaderboard.collect()
        if self._read_at is not None:  # The edit that is not in force may be a later deadline.
            return
        if not self.term.course.settings.has_closed:
            self.leaderboard.update(is_final=False)
        elif self.term.is_over and self.checks.is_settled:
            self.leaderboard.update(is_final=True)

    def _follow_files(self) -> None:
        if (stamps := stamps_of(self.term.course.settings)) != self._stamps:
            self._stamps, self._read_at = stamps, time.monotonic() + _QUIET_SECONDS
        if self._read_at is None or time.monotonic() < self._read_at:
            return
        before, departed = self.term.course, self.term.departed
        try:
            self.term.follow(course := read_course(self._file))
        except (ArenaError, OSError) as error:
            if str(error) != self.mistake:
                self._log(f"The server keeps its earlier settings. {error}")
            self.mistake, self._read_at = str(error), time.monotonic() + _RETRY_SECONDS
            return
        self.mistake, self._read_at, self._stamps = "", None, course.stamps
        self._log(f"The changed files are in force. {self.term.summary}")
        for team in self.term.departed:
            if team not in departed:
                self._log(f"{team.name} has uploads, but is no longer a team on the roster.")
        if course.why_no_kit and course.why_no_kit != before.why_no_kit:
            self._log(course.why_no_kit)
