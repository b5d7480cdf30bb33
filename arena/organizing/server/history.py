"""A team's uploads, and which of them plays."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum, auto
from functools import cached_property
from typing import NamedTuple


class Status(StrEnum):
    WAITING = auto()
    ACCEPTED = auto()
    REJECTED = auto()


class Verdict(NamedTuple):
    status: Status = Status.WAITING
    reason: str = ""
    """One sentence, and below it any traceback or output of a compiler."""
    notes: tuple[str, ...] = ()
    """Warnings that do not keep it from playing."""

    @property
    def headline(self) -> str:
        return self.reason.partition("\n")[0]

    @property
    def evidence(self) -> str:
        return self.reason.partition("\n")[2].strip("\n")


class Version(NamedTuple):
    number: int
    file: str
    size: int
    sha256: str
    received: datetime
    verdict: Verdict = Verdict()


class Choice(NamedTuple):
    """A team has gone back to a version. That holds until a later upload is accepted."""

    version: int = 0
    newest: int = 0
    """The team's newest version at that time."""


@dataclass(frozen=True)
class History:
    """It is replaced and never changed, so that any thread can read it without a lock."""

    versions: dict[int, Version] = field(default_factory=dict)
    """By number, in order."""
    choice: Choice = field(default_factory=Choice)

    def with_version(self, version: Version) -> "History":
        return replace(self, versions={**self.versions, version.number: version})

    def having(self, status: Status) -> list[Version]:
        return [each for each in self.versions.values() if each.verdict.status is status]

    @property
    def newest(self) -> Version | None:
        return next(reversed(self.versions.values()), None)

    @cached_property
    def playing(self) -> Version | None:
        later = [each for each in self.having(Status.ACCEPTED) if each.number > self.choice.newest]
        return later[-1] if later else self.versions.get(self.choice.version)

    @cached_property
    def waiting(self) -> list[Version]:
        return self.having(Status.WAITING)

    @cached_property
    def deciding(self) -> list[Version]:
        """The waiting versions that would play if they were accepted."""
        settled = max(self.choice.newest, self.playing.number if self.playing else 0)
        return [each for each in self.waiting if each.number > settled]

    @cached_property
    def size(self) -> int:
        return sum(each.size for each in self.versions.values())
