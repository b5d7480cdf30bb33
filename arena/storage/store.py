"""The schema of the SQLite store, and writing to it. Every report derives from the store."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from arena.errors import ArenaError
from arena.referee.record import Record
from arena.referee.values import to_json
from arena.storage import manifest
from arena.storage.run_spec import RunSpec

FILE_NAME = "games.sqlite"
FORMAT = 1
APPLICATION_ID = int.from_bytes(b"Frog")

# `id` is the order of arrival, so `id <= n` is a snapshot of a run that is still going.
# The bulky columns have a table of their own, which totals need not read.
_SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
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
# This table is optional: a store may lack it, or lack the rows of its earlier games.
_WALL_TIMES = """CREATE TABLE IF NOT EXISTS wall_times (
    id INTEGER PRIMARY KEY REFERENCES games, wall_seconds_1 REAL, wall_seconds_2 REAL
)"""


class StoreWriter:
    """Appends to a store. A run has one."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def add(self, records: Iterable[Record]) -> list[Record]:
        """Store a batch, all or nothing, and return the games that were not there before."""
        added = []
        with self._connection as database:
            for record in records:
                first, second = record.timing
                cursor = database.execute(
                    f"INSERT INTO games VALUES (NULL{', ?' * 17}) ON CONFLICT (game) DO NOTHING",
                    (
                        *(record.game, record.round_number, *record.players, *record.scores),
                        *(record.result, record.termination.value, len(record.moves)),
                        *(record.detail, record.at_fault, *first[:3], *second[:3]),
                    ),
                )
                if cursor.rowcount:
                    play = (cursor.lastrowid, to_json(record.setup), to_json(record.moves))
                    database.execute("INSERT INTO plays VALUES (?, ?, ?)", play)
                    wall_times = (cursor.lastrowid, first.wall_seconds, second.wall_seconds)
                    database.execute("INSERT INTO wall_times VALUES (?, ?, ?)", wall_times)
                    added.append(record)
        return added

    def among(self, games: Sequence[int]) -> set[int]:
        """Return those of these game numbers that are stored."""
        query = "SELECT game FROM games WHERE game IN (SELECT value FROM json_each(?))"
        return {game for (game,) in self._connection.execute(query, [to_json(games)])}


def create(folder: Path, spec: RunSpec) -> None:
    """Make a store with no games, which appears whole or not at all."""
    draft = folder / f"{FILE_NAME}.new"
    with explaining_errors(folder), closing(sqlite3.connect(draft)) as connection:
        connection.executescript(f"PRAGMA journal_mode = OFF; BEGIN; {_SCHEMA}")
        connection.execute("INSERT INTO run VALUES (?)", [to_json(manifest.encode(spec))])
        connection.commit()
    draft.replace(folder / FILE_NAME)


@contextmanager
def writing(folder: Path) -> Iterator[StoreWriter]:
    with explaining_errors(folder), closing(sqlite3.connect(folder / FILE_NAME)) as connection:
        # With a write-ahead log, readers of a running tournament do not block it.
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        try:
            connection.execute(_WALL_TIMES)
            yield StoreWriter(connection)
        finally:
            # A closed store is one file, which can be read on read-only media.
            with suppress(sqlite3.Error):
                connection.execute("PRAGMA busy_timeout = 0")
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # In case of a reader.
                connection.execute("PRAGMA journal_mode = DELETE")


def damaged(folder: Path, cause: object) -> ArenaError:
    return ArenaError(f"{folder / FILE_NAME} is damaged: {cause}.")


@contextmanager
def explaining_errors(folder: Path) -> Iterator[None]:
    """Turn SQLite's errors into an `ArenaError` that names the store."""
    try:
        yield
    except sqlite3.Error as error:
        not_damage = ("FULL", "IOERR", "READONLY", "CANTOPEN", "BUSY", "LOCKED", "PERM")
        if getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_").startswith(not_damage):
            raise ArenaError(f"{folder / FILE_NAME} cannot be used: {error}.") from None
        raise damaged(folder, error) from None
