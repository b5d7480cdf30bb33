"""The folder with a term's teams, links and uploads. docs/reference/server.md has its layout.

Each change is on the disk before it is in memory, so whatever a user was told survives a crash.
"""

import json
import os
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from arena.errors import ArenaError
from arena.organizing.server.history import Choice, History, Status, Verdict, Version
from arena.organizing.server.teams import Team, new_token
from arena.players.files.snapshot import file_hash
from arena.players.player import Person
from arena.private_files import PRIVATE_FILE, make_private
from arena.sandbox import scratch
from arena.text import describe_error, one_line

FORMAT = 1
FOLDER, INDEX = "uploads", "term.json"
_CHOICE = "choice.json"
_LONGEST_NAME_BYTES = 200


class Archive:
    """Only one thread at a time may change the teams, or one team's history."""

    def __init__(self, folder: Path) -> None:
        self._folder = make_private(folder)
        if all(path.name.startswith(".") for path in folder.iterdir()):  # At most a draft.
            self.pseudonym_key = secrets.token_hex(16)
            self.save_teams((), new_token())
            _sync(folder.parent)
        with _reading(folder / INDEX) as index:
            if index["format"] > FORMAT:
                raise ArenaError(f"A newer Arena wrote {folder}. Upgrade this one to open it.")
            self.pseudonym_key = index["pseudonym_key"]
            self.organizer_token: str = index["organizer_token"]
            self.teams: tuple[Team, ...] = tuple(map(_team, index["teams"]))
        numbers = {str(team.number) for team in self.teams}
        if unknown := [p for p in folder.iterdir() if p.name.isdecimal() and p.name not in numbers]:
            raise ArenaError(  # A new team would get that number, and with it those uploads.
                f"{unknown[0]} belongs to no team in {INDEX}. Restore {INDEX} from a backup, or "
                "move that folder elsewhere."
            )
        self._histories = {team.number: _history(self._folder_of(team)) for team in self.teams}

    def history(self, team: Team) -> History:
        return self._histories.get(team.number) or History()

    def path_of(self, team: Team, version: Version) -> Path:
        return self._folder_of(team) / str(version.number) / version.file

    def save_teams(self, teams: Sequence[Team], organizer_token: str) -> None:
        rows = [{**t._asdict(), "members": [each._asdict() for each in t.members]} for t in teams]
        keys = {"organizer_token": organizer_token, "pseudonym_key": self.pseudonym_key}
        _write_json(self._folder / INDEX, {"format": FORMAT, **keys, "teams": rows})
        self.teams, self.organizer_token = tuple(teams), organizer_token

    def add(self, team: Team, name: str, data: IO[bytes], received: datetime) -> Version:
        """The version exists once its JSON file does. A folder without one is a leftover."""
        number = max(self.history(team).versions, default=0) + 1
        file = self._folder_of(team) / str(number) / _harmless(name)
        scratch.remove(str(file.parent))
        try:
            file.parent.mkdir(parents=True)
            with file.open("wb") as copy:
                shutil.copyfileobj(data, copy)
            for path in (file, *file.parents[:3]):
                _sync(path)
            version = Version(number, file.name, file.stat().st_size, file_hash(file), received)
            self.save(team, version)
        except OSError:
            (self._folder_of(team) / f"{number}.json").unlink(missing_ok=True)
            scratch.remove(str(file.parent))
            raise
        return version

    def save(self, team: Team, version: Version) -> None:
        about = {"file": version.file, "size": version.size, "sha256": version.sha256}
        about |= {"received": version.received.isoformat(), **version.verdict._asdict()}
        _write_json(self._folder_of(team) / f"{version.number}.json", about)
        self._histories[team.number] = self.history(team).with_version(version)

    def choose(self, team: Team, version: Version) -> None:
        history = self.history(team)
        choice = Choice(version.number, max(history.versions))
        _write_json(self._folder_of(team) / _CHOICE, choice._asdict())
        self._histories[team.number] = replace(history, choice=choice)

    def _folder_of(self, team: Team) -> Path:
        return self._folder / str(team.number)


def _harmless(name: str) -> str:
    """Keep the end of a long name, since the extension says what kind of file it is."""
    last = one_line(name.replace("\\", "/").rpartition("/")[2][-_LONGEST_NAME_BYTES:])
    return last.encode()[-_LONGEST_NAME_BYTES:].decode(errors="ignore").lstrip(".") or "upload"


def _team(row: dict[str, Any]) -> Team:
    return Team(**row)._replace(members=tuple(Person(**each) for each in row["members"]))


def _history(folder: Path) -> History:
    versions, choice = {}, Choice()
    for number in sorted(int(f.stem) for f in folder.glob("*.json") if f.stem.isdecimal()):
        with _reading(folder / f"{number}.json") as row:
            verdict = Verdict(Status(row["status"]), row["reason"], tuple(row["notes"]))
            about = row["file"], row["size"], row["sha256"], datetime.fromisoformat(row["received"])
            versions[number] = Version(number, *about, verdict)
    if (folder / _CHOICE).exists():
        with _reading(folder / _CHOICE) as row:
            choice = Choice(**row)
    return History(versions, choice)


@contextmanager
def _reading(file: Path) -> Iterator[dict[str, Any]]:
    try:
        yield json.loads(file.read_text("utf-8"))
    except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
        raise ArenaError(
            f"{file} is missing or damaged ({describe_error(error)}). Restore it from a backup."
        ) from None


def _write_json(file: Path, value: object) -> None:
    write_durably(file, json.dumps(value, indent=1).encode())


def write_durably(file: Path, data: bytes) -> None:
    """Replace a private file in one step, so that it is whole even after a power cut."""
    draft = file.with_name(f".{file.name}")
    try:
        draft.touch(PRIVATE_FILE)
        draft.write_bytes(data)
        _sync(draft)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
    _sync(file.parent)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
