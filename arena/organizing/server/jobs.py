"""What the helper processes do: check one upload, or bring the ladder up to date."""

from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from arena.authoring.checks.player import PlayerCheck, check_upload
from arena.authoring.checks.printing import print_evidence
from arena.authoring.checks.tryout import Level
from arena.errors import ArenaError, CannotPlay, CannotRunHere
from arena.organizing.ladder.arrivals import Stamp
from arena.organizing.ladder.updates import Ladder
from arena.organizing.publishing.output import Output
from arena.organizing.publishing.pseudonyms import Hidden
from arena.organizing.server.course import stamps_of
from arena.organizing.server.history import Status, Verdict, Version
from arena.organizing.server.teams import Team
from arena.players.files.cache import own_cache
from arena.players.files.hand_in import File, HandIn, hand_in_at
from arena.players.player import Person, Runnable
from arena.report import terminal
from arena.report.listener import ReportListener
from arena.sandbox import scratch
from arena.tournament.config.roster import Student
from arena.tournament.config.settings import Settings, read_settings

_LONGEST_EVIDENCE = 10_000
_NONE_ACCEPTED = "no version was accepted"


class Entry(NamedTuple):
    """A team, with the version that stands for it."""

    id: str
    name: str
    members: tuple[Person, ...]
    version: Version
    path: Path

    @classmethod
    def of(cls, team: Team, version: Version, path: Path) -> "Entry":
        return cls(team.id, team.name, team.members, version, path)

    def hand_in(self) -> HandIn:
        source = f"{self.version.file} (version {self.version.number})"
        return HandIn(self.name, self.id, source, self._files, members=self.members)

    def _files(self) -> list[File]:
        if not self.path.is_file():
            raise CannotRunHere(f"the server has lost the file of version {self.version.number}")
        return hand_in_at(self.path, ()).files()


class Entries(NamedTuple):
    """The teams of one edition. Later uploads wait for the next, so that each one finishes."""

    entries: tuple[Entry, ...]
    roster: tuple[Student, ...]
    pseudonym_key: str
    stamps: dict[Path, Stamp]
    """Of the organizer's files that the server has in force."""
    is_final: bool

    def hand_ins(self) -> list[HandIn]:
        """A team whose version is not accepted is entered too, so that its grade says why."""
        return [
            entry.hand_in()
            if entry.version.verdict.status is Status.ACCEPTED
            else entry.hand_in()._replace(files=partial(_refuse, entry.version))
            for entry in self.entries
        ]


def _refuse(version: Version) -> list[File]:
    if version.verdict.status is Status.WAITING:
        raise CannotRunHere(f"version {version.number} arrived in time, but is not checked yet")
    raise CannotPlay(f"{_NONE_ACCEPTED}. {version.verdict.headline}")


class Checked(NamedTuple):
    verdict: Verdict
    """It is still `WAITING`, with the reason, if this machine lacks what the upload needs."""
    installed: set[Path]
    """The folders in the cache that the team's next upload will probably need too."""


def check(entry: Entry, settings: Settings, out: Path, libraries: Path) -> Checked:
    """All checks share the cache of `libraries`. What else a check unpacks or builds is removed."""
    work = Output(out).own.resolve() / "checking" / entry.id
    try:
        with own_cache(libraries, submissions=work, programs=work) as own:
            found = check_upload(entry.hand_in(), settings, out, ReportListener(quiet=True))
    finally:
        scratch.remove(str(work))
    player = found.tryout.player
    library = player.source.library if isinstance(player, Runnable) else ""
    return Checked(_verdict(found, own.used), {Path(library)} if library else set())


def _verdict(found: PlayerCheck, folders: set[Path]) -> Verdict:
    """`folders` are the cache's, whose paths would only clutter a traceback."""

    def shown(text: str) -> str:
        for folder in folders:
            text = text.replace(f"{folder}/", "")
        return text

    tryout, player = found.tryout, found.tryout.player
    warnings, failures = (
        [shown(f"Your bot {each.text}") for each in tryout.findings if each.level is level]
        for level in (Level.WARNING, Level.FAILURE)
    )
    notes = (*warnings, *player.notes)
    if not failures:
        return Verdict(Status.ACCEPTED, "", notes)
    if player.was_not_run:
        return Verdict(Status.WAITING, failures[0])
    last = tryout.records[-1] if tryout.records else None
    if last and player.name not in (last.players[each.seat] for each in last.forfeits):
        raise ArenaError(f"Its opponent in the check has failed: {last.detail}")
    evidence = shown(terminal.as_text(lambda out: print_evidence(out, found))).rstrip()
    if len(evidence) > _LONGEST_EVIDENCE:
        half = _LONGEST_EVIDENCE // 2
        evidence = f"{evidence[:half]}\n[...]\n{evidence[-half:]}"
    return Verdict(Status.REJECTED, f"{failures[0]}\n{evidence}".rstrip(), notes)


def update_ladder(file: Path, out: Path, entries: Entries) -> dict[str, str] | None:
    """Return why a team's earlier version plays, by id, or `None` if a file has just changed.

    The settings are read here, since that loads the game. The server holds the lock on `out`.
    """
    settings, ladder = read_settings(file), _ladder(out)
    if stamps_of(settings) != entries.stamps:
        return None
    if busy := ladder.update(replace(settings, isolation="sandbox"), entries.is_final, entries):
        raise ArenaError(f"{min(busy)} is still being written. Close the program that has it open.")
    return {p.id: p.submission.rejected for p in ladder.players if p.submission}


@cache
def _ladder(out: Path) -> Ladder:
    return Ladder(Output(out), Hidden.SUBMISSIONS, _NewWarnings())


class _NewWarnings(ReportListener):
    """Every edition would repeat the warnings of the one before."""

    def __init__(self) -> None:
        super().__init__(quiet=True, with_reports=False)
        self._shown: set[str] = set()

    def warn(self, text: str) -> None:
        is_logged_as_verdict = _NONE_ACCEPTED in text
        if text not in self._shown and not is_logged_as_verdict:
            self._shown.add(text)
            with suppress(OSError):
                super().warn(text)
