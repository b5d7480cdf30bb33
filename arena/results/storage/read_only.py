"""Opening a store for reading: on any medium, and in whatever journal mode it was left."""

import os
import sqlite3
from contextlib import ExitStack
from pathlib import Path, PurePath
from urllib.parse import quote


def connect(file: Path) -> sqlite3.Connection:
    try:
        return _connect(file, "", "")
    except sqlite3.OperationalError as error:
        if not error.sqlite_errorname.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY")):
            raise
    # A store stays in WAL mode if it was being read as its run ended. SQLite then needs an index
    # file beside it. There is none and none can be made, so nobody is writing either.
    if not _has_log(file):
        return _connect(file, "&immutable=1", "")
    no_locks = "win32-none" if os.name == "nt" else "unix-none"
    return _connect(file, f"&vfs={no_locks}", "PRAGMA locking_mode = EXCLUSIVE;")


def _connect(file: Path, options: str, pragmas: str) -> sqlite3.Connection:
    with ExitStack() as on_error:
        database = sqlite3.connect(f"{uri(file)}?mode=ro{options}", uri=True)
        on_error.callback(database.close)
        database.executescript(f"{pragmas} PRAGMA user_version;")  # Only a read opens the log.
        on_error.pop_all()
    return database


def uri(file: PurePath) -> str:
    """SQLite refuses a host in a URI, so a network share's host name goes into the path."""
    path = file.as_posix()
    return f"file://{'' if path.startswith('/') else '/'}{quote(os.fsencode(path), '/:')}"


def check_length(database: sqlite3.Connection, file: Path) -> None:
    """SQLite reads the missing end of a page as zeros, which its own checks may not notice."""
    [(page_size,)] = database.execute("PRAGMA page_size")
    # The log has the right contents of a page that a full disk cut short.
    if file.stat().st_size % page_size and not _has_log(file):
        raise sqlite3.DatabaseError("its end is missing")


def _has_log(file: Path) -> bool:
    try:
        return file.with_name(f"{file.name}-wal").stat().st_size > 0
    except FileNotFoundError:
        return False
