"""The store's tables, and reading and migrating those of earlier versions.

A game is one row with columns for each seat, so it takes one insert and no join. An earlier version
is read through one `SELECT` that gives its columns their present names. The migration stores that.
"""

import json
import sqlite3
from collections.abc import Iterable
from typing import Any

VERSION = 3
APPLICATION_ID = int.from_bytes(b"Frog")

_GAME_COLUMNS = {
    "id": "INTEGER PRIMARY KEY",  # The order of arrival, so `id <= n` is a snapshot of a live run.
    "game": "INTEGER NOT NULL UNIQUE",
    "round_number": "INTEGER NOT NULL",
    "termination": "TEXT NOT NULL",
    "moves": "INTEGER NOT NULL",
    "detail": "TEXT NOT NULL",
    "opening": "INTEGER NOT NULL",
    "pair": "INTEGER",
}
# Each seat's result, as `player_1` and so on: its type, and its value in store version 1.
_VERSION_1_FORFEIT = "CASE at_fault WHEN # - 1 THEN {} END"
_SEAT_COLUMNS = {
    "player": ("TEXT NOT NULL", "player_#"),
    "score": ("NUMERIC NOT NULL", "score_#"),
    "points": ("NUMERIC NOT NULL", "iif(# = 1, result, 1 - result)"),
    "forfeit_ply": ("INTEGER", _VERSION_1_FORFEIT.format("moves")),
    "forfeit": ("TEXT", _VERSION_1_FORFEIT.format("termination")),
    "forfeit_detail": ("TEXT", _VERSION_1_FORFEIT.format("detail")),
    "moves": ("INTEGER NOT NULL", "moves_#"),
    "seconds": ("REAL NOT NULL", "seconds_#"),
    "max_seconds": ("REAL NOT NULL", "max_seconds_#"),
    "wall_seconds": ("REAL", "(SELECT wall_seconds_# FROM wall_times WHERE id = games.id)"),
    "slowest_ply": ("INTEGER", "NULL"),
    "waited_seconds": ("REAL", "NULL"),
    "team": ("INTEGER", "NULL"),
}
# The columns that store version 3 added, and their values in an earlier store.
_NEW_IN_VERSION_3 = {"opening": "0", "pair": "NULL", "waited_seconds": "NULL", "team": "NULL"}
OLD_RULES = "planned_by_old_rules"
"""The manifest's key for a run that was begun in store version 1 or 2."""

# Only a run with a time bank has this table. It holds `Record.time_left` as JSON.
CREATE_BANKS = (
    "CREATE TABLE banks (id INTEGER PRIMARY KEY REFERENCES games, time_left TEXT NOT NULL);"
)
# The first note adds this table. It holds `Record.seat_notes` as JSON.
CREATE_NOTES = (
    "CREATE TABLE IF NOT EXISTS notes "
    "(id INTEGER PRIMARY KEY REFERENCES games, seat_notes TEXT NOT NULL)"
)


def for_seats(template: str, seats: Iterable[int], separator: str = ", ") -> str:
    """Repeat a piece of SQL for these seats, with `#` as the number in the seat's column names."""
    return separator.join(template.replace("#", str(seat + 1)) for seat in seats)


def create_tables(seats: int) -> str:
    return f"""
    PRAGMA application_id = {APPLICATION_ID};
    PRAGMA user_version = {VERSION};
    CREATE TABLE run (manifest TEXT NOT NULL);
    {_create_games("games", seats)};
    -- The bulky columns have a table of their own, which totals need not read.
    CREATE TABLE plays (
        id INTEGER PRIMARY KEY REFERENCES games, setup TEXT NOT NULL, moves TEXT NOT NULL
    );"""


def _create_games(table: str, seats: int) -> str:
    shared = ", ".join(f"{name} {kind}" for name, kind in _GAME_COLUMNS.items())
    each = ", ".join(f"{name}_# {kind}" for name, (kind, _) in _SEAT_COLUMNS.items())
    return f"CREATE TABLE {table} ({shared}, {for_seats(each, range(seats))})"


def stored_version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def select_games(database: sqlite3.Connection) -> str:
    """Return a query for the table `games` as the present version has it, whatever the store's."""
    if (version := stored_version(database)) == VERSION:
        return "SELECT * FROM games"
    if version == 1:
        values = {name: value for name, (_, value) in _SEAT_COLUMNS.items()}
        if not database.execute("PRAGMA table_info(wall_times)").fetchone():  # It was optional.
            values["wall_seconds"] = "NULL"
    else:
        values = {name: _NEW_IN_VERSION_3.get(name, f"{name}_#") for name in _SEAT_COLUMNS}
    shared = ", ".join(f"{_NEW_IN_VERSION_3.get(name, name)} AS {name}" for name in _GAME_COLUMNS)
    each = ", ".join(f"{value} AS {name}_#" for name, value in values.items())
    return f"SELECT {shared}, {for_seats(each, range(_seats(database)))} FROM games"


def _seats(database: sqlite3.Connection) -> int:
    query = "SELECT count(*) FROM pragma_table_info('games') WHERE name GLOB 'player_*'"
    return int(database.execute(query).fetchone()[0])


def read_manifest(database: sqlite3.Connection) -> dict[str, Any]:
    """Return the manifest as the present version has it, whatever the store's."""
    data = dict(json.loads(database.execute("SELECT manifest FROM run").fetchone()[0]))
    return data if stored_version(database) == VERSION else {**data, OLD_RULES: True}


def migrate(database: sqlite3.Connection) -> None:
    """Bring a store to the present version, in one transaction. The games keep their ids."""
    if stored_version(database) == VERSION:
        return
    with database:
        database.execute("BEGIN IMMEDIATE")
        database.execute("UPDATE run SET manifest = ?", [json.dumps(read_manifest(database))])
        database.execute(_create_games("migrated", _seats(database)))
        database.execute(f"INSERT INTO migrated {select_games(database)}")
        database.execute("DROP TABLE IF EXISTS wall_times")
        database.execute("DROP TABLE games")
        database.execute("ALTER TABLE migrated RENAME TO games")
        database.execute(f"PRAGMA user_version = {VERSION}")
