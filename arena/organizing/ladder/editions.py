"""A ladder's runs and its history. A kill at any moment leaves the last finished edition whole.

An edition counts once its `history.json` is there, and every later step can be repeated.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from arena.errors import ArenaError, InputError
from arena.organizing.publishing.projection import Projection
from arena.organizing.publishing.pseudonyms import pseudonym
from arena.players.player import Player
from arena.private_files import make_private
from arena.report import files
from arena.report.page.history import Entry
from arena.results.storage.saved_run import SavedRun
from arena.results.summary import Summary
from arena.sandbox import scratch

EDITIONS = "editions"
KEPT = 2
_MARK = ".ladder"
_HISTORY = "history.json"
"""An edition is finished once it has this file, which covers all editions up to it."""
_FINAL = ".final"
"""Marks a final edition, and has the `closes` that it was played for, if any."""


class Edition(NamedTuple):
    number: int
    run: SavedRun

    @property
    def is_final(self) -> bool:
        return (self.run.folder / _FINAL).exists()

    @property
    def notice(self) -> str:
        if self.is_final:
            return "This is the ladder's final edition, played with new deals for everyone."
        return "This ladder is practice. Only its final edition counts, and that has new deals."


def mark_final(edition: Path, closed: datetime | None) -> None:
    with files.replacing(edition / _FINAL) as stream:
        stream.write(closed.isoformat() if closed else "")


def ends_the_ladder(edition: Path, closes: datetime | None) -> bool:
    """A final that was played at a deadline counts only while that is the deadline."""
    if not (edition / _FINAL).exists():
        return False
    played_for = (edition / _FINAL).read_text("utf-8")
    return not played_for or datetime.fromisoformat(played_for) == closes


class Editions:
    def __init__(self, folder: Path) -> None:
        """Refuse a folder that is not a ladder's, since old editions in it will be deleted."""
        if folder.exists() and not (folder / _MARK).exists() and any(folder.iterdir()):
            raise InputError(f"{folder} has files that are not a ladder's. Move them first.")
        self._folder = make_private(folder)
        (folder / _MARK).touch()

    def last(self) -> Edition | None:
        finished = [n for n in self._numbers() if (self._path(n) / _HISTORY).exists()]
        return Edition(max(finished), SavedRun(self._path(max(finished)))) if finished else None

    def next_folder(self, last: Edition | None) -> Path:
        return self._path(last.number + 1 if last else 1)

    def unfinished(self, last: Edition | None) -> SavedRun | None:
        with suppress(ArenaError):
            return SavedRun(self.next_folder(last))
        return None

    def discard_unfinished(self, last: Edition | None) -> None:
        scratch.remove(str(self.next_folder(last)))

    def finish(
        self, summary: Summary, last: Edition | None, is_final: bool, closed: datetime | None
    ) -> Edition:
        number = last.number + 1 if last else 1
        if is_final:
            mark_final(summary.run.folder, closed)
        else:
            (summary.run.folder / _FINAL).unlink(missing_ok=True)  # A kill may have left it.
        rows = [*(_read_history(last) if last else []), *_rows(summary, number)]
        with files.replacing(summary.run.folder / _HISTORY) as stream:
            json.dump(rows, stream)
        return Edition(number, summary.run)

    def remove_old(self, last: Edition) -> None:
        """Every final stays, since marks may have been given from it."""
        for number in self._numbers():
            if number <= last.number - KEPT and not (self._path(number) / _FINAL).exists():
                scratch.remove(str(self._path(number)))

    def _path(self, number: int) -> Path:
        return self._folder / str(number)

    def _numbers(self) -> list[int]:
        return [int(path.name) for path in self._folder.glob("*") if path.name.isdecimal()]


def public_history(edition: Edition, projection: Projection) -> list[Entry]:
    """Those who have withdrawn keep their pseudonyms too."""

    def shown(row: dict[str, Any]) -> str:
        name, now = str(row["player"]), projection.players.get(row["player"])
        if now and now.id == row["id"]:
            return projection.name(name)
        if not projection.hidden.covers(row.get("submitted", False), row["baseline"]):
            return name
        return pseudonym(edition.run.spec.pseudonym_key, name, row["id"])

    entries = (
        Entry(row["edition"], row["time"], shown(row), row["place"], row["points"], row["elo"])
        for row in _read_history(edition)
    )
    return sorted(entries, key=lambda e: (e.edition, not e.place, e.place or 0, e.player))


def first_played(edition: Edition) -> dict[str, tuple[int, str]]:
    """Return the edition, and its time, since which each player's version has played."""
    since: dict[str, tuple[int, str]] = {}
    versions: dict[str, str | None] = {}
    for row in _read_history(edition):
        if row["player"] not in since or versions[row["player"]] != row.get("version"):
            since[row["player"]] = row["edition"], row["time"]
            versions[row["player"]] = row.get("version")
    return since


def _rows(summary: Summary, number: int) -> Iterator[dict[str, Any]]:
    time = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
    players = {player.name: player for player in summary.run.spec.players}
    for row in summary.standings.to_dict("records"):
        player = players[row["player"]]
        yield {
            "edition": number,
            "time": time,
            "player": player.name,
            "id": player.id,
            "baseline": player.spec.baseline,
            "submitted": bool(player.spec.submissions),
            "version": _version(player),
            **{key: None if pd.isna(row[key]) else row[key] for key in ("place", "points", "elo")},
        }


def _read_history(edition: Edition) -> list[dict[str, Any]]:
    file = edition.run.folder / _HISTORY
    try:
        rows = list(json.loads(file.read_text("utf-8")))
    except (ValueError, TypeError):
        raise ArenaError(f"{file} is damaged. Restore it, or remove its folder.") from None
    players = {player.name: player for player in edition.run.spec.players}
    for row in rows:
        if row["edition"] == edition.number:  # 0.2.0 noted no versions, but the run has them.
            row.setdefault("version", _version(players[row["player"]]))
    return rows


def _version(player: Player) -> str:
    return (player.submission.copy if player.submission else player.code_hash)[:12]
