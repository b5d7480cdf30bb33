"""A term's rules: whose link is whose, and what a team may upload and when."""

import hmac
import io
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from http import HTTPStatus
from pathlib import Path
from typing import IO

from arena.errors import InputError
from arena.organizing.publishing.output import Output
from arena.organizing.server import archive
from arena.organizing.server.course import Course
from arena.organizing.server.history import Status, Verdict, Version
from arena.organizing.server.teams import Team, new_token, teams_after
from arena.report.files import write_csv
from arena.sandbox.limits import MB
from arena.text import counted

LINKS, ORGANIZER_LINK = "links.csv", "organizer-link.txt"
_HOUR = timedelta(hours=1)


class Refused(Exception):
    """A request that changes nothing. The message is for whoever sent it."""

    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


class Term:
    def __init__(self, course: Course, output: Output, url: str) -> None:
        """`url` is the public site's, and ends in a slash."""
        folder = output.folder / archive.FOLDER
        if output.publication.tournament and not (folder / archive.INDEX).exists():
            raise InputError(
                f"{output.folder} has published results, but no {archive.FOLDER}/{archive.INDEX}. "
                "Name a new folder with --out, or restore that one from a backup."
            )
        self.output, self.url = output, url
        self.archive = archive.Archive(folder)
        self.changed = threading.Event()
        """Set when there may be something new to check or to play."""
        self._teams_lock = threading.Lock()
        self._locks: dict[int, threading.Lock] = {}
        self._requests: set[object] = set()
        self.follow(course)

    def follow(self, course: Course) -> None:
        with self._teams_lock:
            known = self.archive.teams
            newest = {team.number: self.archive.history(team).newest for team in known}
            times = {number: last.received.timestamp() for number, last in newest.items() if last}
            teams = teams_after(known, course.roster, times)
            self._save(teams, self.archive.organizer_token)
            self.course = course

    @property
    def teams(self) -> list[Team]:
        return [team for team in self.archive.teams if team.is_on_roster]

    @property
    def departed(self) -> list[Team]:
        """The teams that have uploads, but are no longer on the roster."""
        others = (team for team in self.archive.teams if not team.is_on_roster)
        return [team for team in others if self.archive.history(team).versions]

    @property
    def summary(self) -> str:
        students, teams = len(self.course.roster), len(self.teams)
        closes = self.course.settings.closes
        deadline = f"The deadline is {self.shown_time(closes)}" if closes else "No deadline is set"
        return f"{counted(students, 'student')} in {counted(teams, 'team')}. {deadline}."

    def team_with(self, token: str) -> Team | None:
        return next((team for team in self.teams if _are_equal(team.token, token)), None)

    def is_organizers(self, token: str) -> bool:
        return _are_equal(self.archive.organizer_token, token)

    def link_of(self, team: Team) -> str:
        return f"{self.url}team/{team.token}/"

    @property
    def organizer_link(self) -> str:
        return f"{self.url}organizer/{self.archive.organizer_token}/"

    def replace_link(self, team: Team) -> None:
        with self._teams_lock:
            teams = [
                each._replace(token=new_token()) if each.number == team.number else each
                for each in self.archive.teams
            ]
            self._save(teams, self.archive.organizer_token)

    def replace_organizer_link(self) -> None:
        with self._teams_lock:
            self._save(self.archive.teams, new_token())

    def _save(self, teams: Sequence[Team], organizer_token: str) -> None:
        """Write only what has changed, so that the server can start on a full disk."""
        if (tuple(teams), organizer_token) != (self.archive.teams, self.archive.organizer_token):
            self.archive.save_teams(teams, organizer_token)
        _update(self.output.folder / ORGANIZER_LINK, f"{self.organizer_link}\n")
        _update(self.output.folder / LINKS, self.links_csv())

    def links_csv(self) -> str:
        rows = [(t.name, *member, self.link_of(t)) for t in self.teams for member in t.members]
        write_csv(text := io.StringIO(), ["team", "name", "id", "email", "link"], rows)
        return text.getvalue()

    def shown_time(self, moment: datetime) -> str:
        """Times are in the deadline's zone, so that the two can be compared."""
        closes = self.course.settings.closes
        local = moment.astimezone(closes.tzinfo if closes else None)
        return f"{local:%Y-%m-%d %H:%M:%S %Z}"

    @contextmanager
    def in_time(self) -> Iterator[datetime]:
        """Yield the time now, or refuse if it is too late. The final waits for this context."""
        self._requests.add(request := object())
        try:
            self._require_open(now := datetime.now(UTC))
            yield now
        finally:
            self._requests.remove(request)

    @property
    def is_over(self) -> bool:
        """Whether the deadline has passed, and all that came before it has been stored."""
        return self.course.settings.has_closed and not self._requests

    def _require_open(self, now: datetime) -> None:
        if (closes := self.course.settings.closes) and now > closes:
            raise Refused(
                HTTPStatus.FORBIDDEN,
                f"The deadline has passed. The term closed at {self.shown_time(closes)}, and this "
                f"arrived at {self.shown_time(now)}.",
            )

    def require_allowed(self, team: Team, now: datetime) -> None:
        """Refuse if the team may upload nothing at this time."""
        self._require_open(now)
        allowed = self.course.settings.upload_limits.per_hour
        latest = list(self.archive.history(team).versions.values())[-allowed:]
        if len(latest) == allowed and (free := latest[0].received + _HOUR) > now:
            raise Refused(
                HTTPStatus.TOO_MANY_REQUESTS,
                f"Your team has reached the limit of {counted(allowed, 'upload')} an hour. You can "
                f"upload again after {self.shown_time(free)}.",
            )

    def require_room(self, team: Team, size: int, arriving: int = 0) -> None:
        """`arriving` is the size so far of the team's other uploads that are under way."""
        limits = self.course.settings.upload_limits
        if size > limits.file_mb * MB:
            raise Refused(
                HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
                f"The file is larger than the limit of {limits.file_mb:,} MB. Leave out what your "
                "bot does not need, such as the folder .venv.",
            )
        if self.archive.history(team).size + arriving + size > limits.team_mb * MB:
            raise Refused(
                HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
                f"With this file, your team's uploads would be beyond the limit of "
                f"{limits.team_mb:,} MB in all. Ask the organizer to raise it.",
            )

    def add(self, team: Team, name: str, data: IO[bytes], received: datetime) -> Version:
        with self._changing(team):
            self.require_allowed(team, received)
            self.require_room(team, data.seek(0, io.SEEK_END))
            data.seek(0)
            return self.archive.add(team, name, data, received)

    def go_back(self, team: Team, number: int) -> None:
        with self.in_time(), self._changing(team):
            version = self.archive.history(team).versions.get(number)
            if not version or version.verdict.status is not Status.ACCEPTED:
                raise Refused(HTTPStatus.CONFLICT, "Only an accepted version can play.")
            self.archive.choose(team, version)

    def decide(self, team: Team, number: int, verdict: Verdict) -> None:
        """The first verdict stands: the check's, or the organizer's."""
        with self._changing(team):
            version = self.archive.history(team).versions.get(number)
            if version and version.verdict.status is Status.WAITING:
                self.archive.save(team, version._replace(verdict=verdict))

    def check_again(self) -> None:
        """Queue each team's newest version if it was rejected. The organizer may have caused that.

        After the deadline, a team with an accepted version keeps it, since the final plays that.
        """
        for team in self.teams:
            with self._changing(team):
                history = self.archive.history(team)
                if history.playing and self.course.settings.has_closed:
                    continue
                if (last := history.newest) and last.verdict.status is Status.REJECTED:
                    self.archive.save(team, last._replace(verdict=Verdict()))

    @contextmanager
    def _changing(self, team: Team) -> Iterator[None]:
        with self._locks.setdefault(team.number, threading.Lock()):
            yield
        self.changed.set()


def _are_equal(secret: str, given: str) -> bool:
    return hmac.compare_digest(secret.encode(), given.encode(errors="replace"))


def _update(file: Path, text: str) -> None:
    with suppress(FileNotFoundError):
        if file.read_bytes() == text.encode():
            return
    archive.write_durably(file, text.encode())
