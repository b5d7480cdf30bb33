"""Asking the ladder for the next edition, and at the deadline for the final."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from arena.errors import ArenaError, TooFewPlayers
from arena.organizing.server import jobs
from arena.organizing.server.helper import Helper
from arena.organizing.server.history import Status
from arena.organizing.server.published import Published
from arena.organizing.server.teams import Team
from arena.organizing.server.term import Term

_NICENESS = 15  # So that a check goes ahead of the ladder's games.
_LOOK_SECONDS = 5  # How often the ladder looks at the organizer's own players.
_RETRY_SECONDS = 30


class Leaderboard:
    """One thread calls `collect` and `update`. Others may ask what the ladder is doing."""

    def __init__(self, term: Term, file: Path, log: Callable[[str], None]) -> None:
        self._term, self._file, self._log = term, file, log
        self._helper = Helper(_NICENESS)
        self._future: Future[dict[str, str] | None] | None = None
        self._asked: jobs.Entries | None = None
        self._published: jobs.Entries | None = None
        self._next_look = 0.0
        self._number = term.output.publication.edition
        self.fallbacks: dict[str, str] = {}
        """By team id, why an earlier version has played in place of the accepted one."""
        self.trouble = ""
        self.lacks_players = False
        """Whether that trouble is only that too few can play."""

    @property
    def is_playing(self) -> bool:
        return self._future is not None and self._asked != self._published

    def published_version(self, team: Team) -> int | None:
        entries = self._published.entries if self._published else ()
        return next((each.version.number for each in entries if each.id == team.id), None)

    def update(self, is_final: bool) -> None:
        """Start the next edition, unless one is under way."""
        if self._future:
            return
        term, course = self._term, self._term.course
        about = course.roster, term.archive.pseudonym_key, course.stamps
        entries = jobs.Entries(tuple(self._entries(is_final)), *about, is_final)
        if entries != self._asked or time.monotonic() >= self._next_look:
            job = partial(jobs.update_ladder, self._file, term.output.folder, entries)
            self._asked, self._future = entries, self._helper.submit(job)
            self._future.add_done_callback(lambda _: term.changed.set())

    def collect(self) -> None:
        """Take note of an edition that has finished or failed."""
        if not (self._future and self._future.done()):
            return
        trouble, self.lacks_players = "", False
        try:
            if (fallbacks := self._future.result()) is not None:
                self._published, self.fallbacks = self._asked, fallbacks
        except ArenaError as error:
            trouble, self.lacks_players = str(error), isinstance(error, TooFewPlayers)
        is_expected = self.lacks_players and not self._term.course.settings.has_closed
        if trouble and trouble != self.trouble and not is_expected:
            self._log(f"The leaderboard stays as it is, and the server tries again. {trouble}")
        self.trouble, self._future = trouble, None
        self._next_look = time.monotonic() + (_RETRY_SECONDS if trouble else _LOOK_SECONDS)
        published = Published(self._term)
        if (number := published.edition) and number != self._number:
            self._number = number
            self._log(
                f"Edition {number} is published{', as the final' if published.is_final else ''}."
            )

    def close(self) -> None:
        self._helper.close()

    def _entries(self, is_final: bool) -> Iterator[jobs.Entry]:
        """In the final, an older version must not be graded in place of one that still waits."""
        archive = self._term.archive
        for team in self._term.teams:
            history = archive.history(team)
            version = history.deciding[-1] if is_final and history.deciding else history.playing
            if version := version or next(reversed(history.having(Status.REJECTED)), None):
                yield jobs.Entry.of(team, version, archive.path_of(team, version))
