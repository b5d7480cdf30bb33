"""A store of an earlier format is read as it is, and is migrated only when it is written to."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from arena.results.storage import store
from arena.results.storage.saved_run import SavedRun
from driving import ROOT

RUN = Path("run")
KILLED_AT = """
import os, sqlite3, sys
from pathlib import Path
from arena.results.storage import store
connect = sqlite3.connect
def dying(*arguments):
    database = connect(*arguments)
    database.execute("PRAGMA cache_size = 1")  # So that unfinished work reaches the disk.
    database.set_trace_callback(lambda sql: sql.startswith(sys.argv[1]) and os._exit(9))
    return database
sqlite3.connect = dying
with store.writing(Path("run")):
    pass
"""


def contents(run):
    queries = run.game_rows, run.player_game_rows, run.seat_totals, run.pair_totals, run.forfeits
    return run.spec, [*map(vars, run.records())], [list(query()) for query in queries]


@pytest.mark.parametrize("name", sorted(path.name for path in ROOT.glob("tests/stores/format-*")))
@pytest.mark.slow
def test_every_query_gives_the_same_before_and_after_also_for_a_run_that_was_open(name):
    shutil.copytree(ROOT / "tests/stores" / name, RUN)
    released, early = (RUN / store.FILE_NAME).read_bytes(), SavedRun(RUN)
    before = contents(early)
    assert (early.store_version, (RUN / store.FILE_NAME).read_bytes()) == (int(name[7]), released)
    with store.writing(RUN):
        pass
    SavedRun(RUN).verify()
    assert (SavedRun(RUN).store_version, contents(SavedRun(RUN))) == (3, before)
    assert contents(early) == before


def test_the_optional_wall_times_of_format_1_are_kept():
    shutil.copytree(ROOT / "tests/stores/format-1", RUN)
    with closing(sqlite3.connect(RUN / store.FILE_NAME)) as database:
        database.executescript(
            """CREATE TABLE wall_times (id INTEGER PRIMARY KEY, wall_seconds_1, wall_seconds_2);
            INSERT INTO wall_times SELECT id, 0.5, 0.25 FROM games WHERE game = 2"""
        )
    for _ in range(2):
        records = SavedRun(RUN).records([1, 2])
        assert [t.wall_seconds for r in records for t in r.timing] == [None, None, 0.5, 0.25]
        with store.writing(RUN):
            pass


@pytest.mark.slow
@pytest.mark.parametrize("statement", ["ALTER TABLE", "COMMIT"])
def test_a_kill_during_the_migration_leaves_format_1_whole(statement):
    shutil.copytree(ROOT / "tests/stores/format-1", RUN)
    with closing(sqlite3.connect(RUN / store.FILE_NAME)) as database, database:
        database.execute("UPDATE games SET detail = hex(zeroblob(50000)) WHERE at_fault NOTNULL")
    before = contents(SavedRun(RUN))
    assert subprocess.run([sys.executable, "-c", KILLED_AT, statement]).returncode == 9
    assert (SavedRun(RUN).store_version, contents(SavedRun(RUN))) == (1, before)
    with store.writing(RUN):
        pass
    assert (SavedRun(RUN).store_version, contents(SavedRun(RUN))) == (3, before)
