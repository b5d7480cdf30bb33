"""The queue of uploads that wait for their check."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from arena.errors import ArenaError
from arena.organizing.server import jobs
from arena.organizing.server.helper import Helper
from arena.organizing.server.history import Status, Version
from arena.organizing.server.teams import Team
from arena.organizing.server.term import Term
from arena.players.files.cache import OwnCache
from arena.players.seats.pool import memory_budget
from arena.sandbox.cgroup import usable_cores
from arena.sandbox.limits import MB

_NICENESS = 5  # After the web process, and before the ladder.
_SLOW_SECONDS = 5
_MOST_AT_ONCE = 16
_IDLE_SECONDS = 60
_LONGEST_PAUSE = 120
_TRIES_BEFORE_THE_FINAL = 5  # They take half a minute, which outlasts a brief outage.


class Trouble(NamedTuple):
    """Why an upload could not be checked."""

    text: str
    is_for_team: bool
    """Otherwise only the organizer sees it, since it may name a path or a package index."""
    tries: int
    next_try: float


class _Check(NamedTuple):
    team: Team
    version: Version
    helper: Helper
    started: float
    future: Future[jobs.Checked]


class Checks:
    """One thread calls `step`. Others may ask about the queue."""

    def __init__(self, term: Term, log: Callable[[str], None]) -> None:
        self._term, self._log = term, log
        self._libraries = term.output.own.resolve() / "libraries"
        self._running: dict[int, _Check] = {}
        """By team. A team has one check at a time, so that it cannot hold up the others."""
        self._idle: list[Helper] = []
        self._troubles: dict[tuple[int, int], Trouble] = {}
        self._installed: dict[int, set[Path]] = {}
        self._tidy_at: float | None = None

    def queue(self) -> list[tuple[Team, Version]]:
        """Return the uploads with no verdict, in the order in which they are checked.

        The team that has waited longest comes first, with its newest version. The versions that
        a later one has replaced come last.
        """
        keyed = []
        for team in self._term.teams:
            history = self._term.archive.history(team)
            deciding = history.deciding
            for each in history.waiting:
                since = deciding[0].received if each in deciding else each.received
                keyed.append(((each not in deciding, since, -each.number), team, each))
        return [(team, each) for _, team, each in sorted(keyed, key=itemgetter(0))]

    def trouble_with(self, team: Team, version: Version) -> Trouble | None:
        is_waiting = version.verdict.status is Status.WAITING
        return self._troubles.get((team.number, version.number)) if is_waiting else None

    def is_running(self, team: Team, version: Version) -> bool:
        check = self._running.get(team.number)
        return check is not None and check.version.number == version.number

    @property
    def is_settled(self) -> bool:
        """Whether every upload has its verdict, except those that the machine keeps failing on."""
        troubles = (self.trouble_with(*upload) for upload in self.queue())
        return all(each and each.tries >= _TRIES_BEFORE_THE_FINAL for each in troubles)

    def step(self) -> None:
        for check in [each for each in self._running.values() if each.future.done()]:
            self._finish(check)
        for team, version in self.queue():
            trouble = self.trouble_with(team, version)
            is_due = not trouble or trouble.next_try <= time.monotonic()
            if is_due and team.number not in self._running:
                if not self._has_room():
                    break
                self._start(team, version)
        if not self._running and self._tidy_at and self._tidy_at <= time.monotonic():
            self._tidy()

    def close(self) -> None:
        for helper in [*self._idle, *(check.helper for check in self._running.values())]:
            helper.close()

    def _has_room(self) -> bool:
        """A slow check gives up its core's place, so that quick ones need not wait for it."""
        now, running = time.monotonic(), self._running.values()
        if sum(now - check.started < _SLOW_SECONDS for check in running) >= usable_cores():
            return False
        fitting = memory_budget() // (self._term.course.settings.limits.memory_mb * MB)
        return len(running) < min(max(fitting, 2), _MOST_AT_ONCE)

    def _start(self, team: Team, version: Version) -> None:
        term, helper = self._term, self._idle.pop() if self._idle else Helper(_NICENESS)
        entry = jobs.Entry.of(team, version, term.archive.path_of(team, version))
        job = partial(jobs.check, entry, term.course.settings, term.output.folder, self._libraries)
        future = helper.submit(job)
        self._running[team.number] = _Check(team, version, helper, time.monotonic(), future)
        future.add_done_callback(lambda _: term.changed.set())

    def _finish(self, check: _Check) -> None:
        team, number = check.team, check.version.number
        try:
            verdict, self._installed[team.number] = check.future.result()
            if verdict.status is Status.WAITING:
                self._try_later(check, verdict.reason, is_for_team=True)
            else:
                self._term.decide(team, number, verdict)
                self._troubles.pop((team.number, number), None)
                self._log(f"Version {number} of {team.name} is {verdict.status}.")
        except (ArenaError, OSError) as error:
            self._try_later(check, str(error), is_for_team=False)
        del self._running[team.number]
        self._idle.append(check.helper)
        self._tidy_at = time.monotonic() + _IDLE_SECONDS

    def _try_later(self, check: _Check, text: str, is_for_team: bool) -> None:
        key = check.team.number, check.version.number
        before = self._troubles.get(key)
        tries = before.tries + 1 if before else 1
        next_try = time.monotonic() + min(2**tries, _LONGEST_PAUSE)
        self._troubles[key] = Trouble(text, is_for_team, tries, next_try)
        if not before or before.text != text:
            self._log(f"Version {key[1]} of {check.team.name} cannot be checked yet. {text}")

    def _tidy(self) -> None:
        """Keep one helper, and the libraries of each team's last upload."""
        while len(self._idle) > 1:
            self._idle.pop(0).close()
        OwnCache(self._libraries, used=set().union(*self._installed.values())).remove_unused()
        self._tidy_at = None
