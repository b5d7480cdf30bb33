"""Writing to the SQLite store. Every report derives from the store."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path

from arena.errors import ArenaError
from arena.referee.record import Record
from arena.referee.values import to_json
from arena.results.storage import manifest, schema
from arena.results.storage.run_spec import RunSpec

FILE_NAME = "games.sqlite"
_BATCH = 2000


class StoreUnusable(ArenaError):
    """The store is sound, but its disk is full, locked or closed to this user."""

    def __init__(self, folder: Path, strerror: str) -> None:
        super().__init__(f"{folder / FILE_NAME} cannot be used: {strerror}.")
        self.strerror = strerror


class StoreWriter:
    """Appends to a store. A run has only one writer."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def add(self, records: Iterable[Record]) -> list[Record]:
        """Store a batch, all or nothing, and return the games that were not there before."""
        added = []
        with self._connection as database:
            for record in records:
                row = _row(record)
                cursor = database.execute(
                    f"INSERT INTO games VALUES (NULL{', ?' * len(row)}) ON CONFLICT DO NOTHING", row
                )
                if cursor.rowcount:
                    play = (cursor.lastrowid, to_json(record.setup), to_json(record.moves))
                    database.execute("INSERT INTO plays VALUES (?, ?, ?)", play)
                    if record.time_left:
                        bank = cursor.lastrowid, to_json(record.time_left)
                        database.execute("INSERT INTO banks VALUES (?, ?)", bank)
                    if record.seat_notes:
                        database.execute(schema.CREATE_NOTES)
                        notes = cursor.lastrowid, json.dumps(record.seat_notes, ensure_ascii=False)
                        database.execute("INSERT INTO notes VALUES (?, ?)", notes)
                    added.append(record)
        return added

    def set_spec(self, spec: RunSpec) -> None:
        with self._connection as database:
            database.execute("UPDATE run SET manifest = ?", [to_json(manifest.encode(spec))])

    def among(self, games: Sequence[int]) -> set[int]:
        """Return those of these game numbers that are stored."""
        query = "SELECT game FROM games WHERE game IN (SELECT value FROM json_each(?))"
        return {game for (game,) in self._connection.execute(query, [to_json(games)])}


def _row(record: Record) -> list[object]:
    """Return a record's values in the order of the table `games`, without `id`."""
    ending = record.termination.value
    row: list[object] = [record.game, record.round_number, ending, len(record.moves), record.detail]
    row += record.opening, record.pair
    for seat, points in enumerate(record.points):
        row += record.players[seat], record.scores[seat], points
        forfeit = record.forfeit_of(seat)
        row += (forfeit.ply, forfeit.termination.value, forfeit.detail) if forfeit else [None] * 3
        row += record.timing[seat]
        row.append(record.team_of(seat) if record.teams else None)
    return row


def save(folder: Path, spec: RunSpec, records: Iterable[Record]) -> None:
    """Make a store with these games, a batch at a time."""
    create(folder, spec)
    remaining = iter(records)
    with writing(folder) as writer:
        while batch := list(islice(remaining, _BATCH)):
            writer.add(batch)


def create(folder: Path, spec: RunSpec) -> None:
    """Make a store with no games, which appears whole or not at all."""
    draft = folder / f"{FILE_NAME}.new"
    with explaining_errors(folder), closing(sqlite3.connect(draft)) as connection:
        tables = schema.create_tables(len(spec.seats))
        if spec.conditions.limits.game_seconds:
            tables += schema.CREATE_BANKS
        connection.executescript(f"PRAGMA journal_mode = OFF; BEGIN; {tables}")
        connection.execute("INSERT INTO run VALUES (?)", [to_json(manifest.encode(spec))])
        connection.commit()
    draft.replace(folder / FILE_NAME)


@contextmanager
def writing(folder: Path) -> Iterator[StoreWriter]:
    with explaining_errors(folder), closing(sqlite3.connect(folder / FILE_NAME)) as connection:
        # With a write-ahead log, readers of a running tournament do not block it.
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        try:
            # Migrate in WAL mode. Otherwise a kill leaves a journal that no reader can roll back.
            schema.migrate(connection)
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
            raise StoreUnusable(folder, str(error)) from None
        raise damaged(folder, error) from None
