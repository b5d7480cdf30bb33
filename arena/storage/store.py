"""The SQLite store. It is the truth about a run: every other file derives from it."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from arena.errors import ArenaError, InputError
from arena.game import Termination
from arena.referee.loop import Record, Timing
from arena.storage.manifest import Manifest

FILE_NAME = "games.sqlite"
FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"Frog")

# `id` is the order of arrival, so `id <= n` is a snapshot of a run that is still going.
# The bulky columns have a table of their own, which totals need not read.
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE run (manifest TEXT NOT NULL);
CREATE TABLE games (
    id INTEGER PRIMARY KEY,
    game INTEGER NOT NULL UNIQUE, round_number INTEGER NOT NULL,
    player_1 TEXT NOT NULL, player_2 TEXT NOT NULL,
    score_1 NUMERIC NOT NULL, score_2 NUMERIC NOT NULL, result NUMERIC NOT NULL,
    termination TEXT NOT NULL, moves INTEGER NOT NULL, detail TEXT NOT NULL, at_fault INTEGER,
    moves_1 INTEGER NOT NULL, seconds_1 REAL NOT NULL, max_seconds_1 REAL NOT NULL,
    moves_2 INTEGER NOT NULL, seconds_2 REAL NOT NULL, max_seconds_2 REAL NOT NULL
);
CREATE TABLE plays (
    id INTEGER PRIMARY KEY REFERENCES games, setup TEXT NOT NULL, moves TEXT NOT NULL
);
"""
_json = json.JSONEncoder(separators=(",", ":")).encode


class StoreWriter:
    """Appends to a store. A run has one."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def add(self, records: Iterable[Record]) -> list[Record]:
        """Store a batch, all or nothing, and return the games that were not there before."""
        added = []
        with self._connection as database:
            for record in records:
                cursor = database.execute(
                    f"INSERT INTO games VALUES (NULL{', ?' * 17}) ON CONFLICT (game) DO NOTHING",
                    (
                        *(record.game, record.round_number, *record.players, *record.scores),
                        *(record.result, record.termination.value, len(record.moves)),
                        *(record.detail, record.at_fault, *record.timing[0], *record.timing[1]),
                    ),
                )
                if cursor.rowcount:
                    play = (cursor.lastrowid, _json(record.setup), _json(record.moves))
                    database.execute("INSERT INTO plays VALUES (?, ?, ?)", play)
                    added.append(record)
        return added

    def count(self) -> int:
        return int(self._connection.execute("SELECT count(*) FROM games").fetchone()[0])

    def among(self, games: Sequence[int]) -> set[int]:
        """Return those of these game numbers that are stored."""
        query = "SELECT game FROM games WHERE game IN (SELECT value FROM json_each(?))"
        return {game for (game,) in self._connection.execute(query, [_json(games)])}

    def describe(self, manifest: Manifest) -> None:
        with self._connection as database:
            database.execute("DELETE FROM run")
            database.execute("INSERT INTO run VALUES (?)", [_json(manifest.to_json())])


def create(folder: Path, manifest: Manifest) -> None:
    """Make an empty store, which appears whole or not at all."""
    draft = folder / f"{FILE_NAME}.new"
    with _as_arena_error(folder), closing(sqlite3.connect(draft)) as connection:
        connection.executescript(f"PRAGMA journal_mode = OFF; BEGIN; {_SCHEMA}")
        StoreWriter(connection).describe(manifest)
    draft.replace(folder / FILE_NAME)


@contextmanager
def writing(folder: Path) -> Iterator[StoreWriter]:
    with _as_arena_error(folder), closing(sqlite3.connect(folder / FILE_NAME)) as connection:
        # With a write-ahead log, readers of a running tournament do not block it.
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        try:
            yield StoreWriter(connection)
        finally:
            with suppress(sqlite3.Error):  # At rest it is one file, readable on read-only media.
                connection.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE;")


class SavedRun:
    """The games that a store held when this was made. It keeps no file open."""

    count: int

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if not (folder / FILE_NAME).is_file():
            cause = f"it has no {FILE_NAME}" if folder.is_dir() else "there is no such folder"
            raise InputError(f"{folder} is not a run: {cause}.")
        self._uri = f"{(folder / FILE_NAME).resolve().as_uri()}?mode=ro"
        with self._connected() as database:
            application, version = (
                database.execute(f"PRAGMA {key}").fetchone()[0]
                for key in ("application_id", "user_version")
            )
            if application == _APPLICATION_ID and version > FORMAT:
                raise ArenaError(
                    f"{folder} was saved in format {version} by a newer Arena, and this one reads "
                    f"up to format {FORMAT}. Upgrade frog-arena to open it."
                )
            if (application, version) != (_APPLICATION_ID, FORMAT):
                raise sqlite3.DatabaseError("it is not an Arena store")
            try:
                stored = database.execute("SELECT manifest FROM run").fetchone()[0]
                self.manifest = Manifest.from_json(json.loads(stored))
            except (ValueError, TypeError, KeyError):
                raise sqlite3.DatabaseError("its description of the run cannot be read") from None
            self._last, self.count = database.execute(
                "SELECT coalesce(max(id), 0), count(*) FROM games"
            ).fetchone()

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        with (
            _as_arena_error(self.folder),
            closing(sqlite3.connect(self._uri, uri=True)) as database,
        ):
            yield database

    def verify(self) -> None:
        """Read the whole file, so that damage is found before anything is written from it."""
        with self._connected() as database:
            if (finding := database.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(" ".join(finding.split()))

    def rows(self, query: str, *parameters: object) -> Iterator[Any]:
        """Stream a query on `stored`, which is this snapshot's part of the table `games`."""
        stored = f"WITH stored AS NOT MATERIALIZED (SELECT * FROM games WHERE +id <= {self._last})"
        with self._connected() as database:
            yield from database.execute(f"{stored} {query}", parameters)

    def records(self, games: Iterable[int] | None = None) -> Iterator[Record]:
        """Stream these games, or all, in the order of their numbers."""
        if games is None:
            return self.records_where("true")
        return self.records_where("game IN (SELECT value FROM json_each(?))", _json(list(games)))

    def records_where(self, condition: str, *parameters: object) -> Iterator[Record]:
        query = f"""
            SELECT player_1, player_2, score_1, score_2, termination, setup, plays.moves,
                moves_1, seconds_1, max_seconds_1, moves_2, seconds_2, max_seconds_2,
                at_fault, detail, round_number, game
            FROM stored LEFT JOIN plays USING (id) WHERE {condition} ORDER BY game"""
        for row in self.rows(query, *parameters):
            try:
                play = Termination(row[4]), json.loads(row[5]), tuple(json.loads(row[6]))
            except (ValueError, TypeError):
                raise damaged(self.folder, f"game {row[-1]} cannot be read") from None
            timing = Timing(*row[7:10]), Timing(*row[10:13])
            yield Record(row[0:2], row[2:4], *play, timing, *row[13:])


def damaged(folder: Path, cause: object) -> ArenaError:
    return ArenaError(f"{folder / FILE_NAME} is damaged: {cause}.")


@contextmanager
def _as_arena_error(folder: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        trouble = ("FULL", "IOERR", "READONLY", "CANTOPEN", "BUSY", "LOCKED", "PERM")
        if getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_").startswith(trouble):
            raise ArenaError(f"{folder / FILE_NAME} cannot be used: {error}.") from None
        raise damaged(folder, error) from None
