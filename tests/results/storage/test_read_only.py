"""A store opens wherever it is kept, and damage is found."""

import os
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest

import arena
from arena.results.storage import read_only, store
from arena.results.storage.saved_run import SavedRun
from driving import ROOT, after, cli, record, require

# Without its capabilities, root is bound by a folder's mode too.
UNPRIVILEGED = after(
    "from arena.sandbox.confinement import _call; import struct\n"
    "_call('capset', struct.pack('Ii', 0x20080522, 0), bytes(24))"
)


@pytest.fixture
def run():
    return Path(shutil.copytree(ROOT / "tests/stores/format-1-unfinished", "run"))


@pytest.mark.slow
@pytest.mark.parametrize("left", ["one file", "a log without its index"])
def test_a_store_in_wal_mode_opens_read_only_and_report_says_what_it_cannot_write(run, left):
    require(sys.platform != "linux" and "dropping capabilities needs Linux")
    players = next(iter(SavedRun(run).records())).players
    with closing(sqlite3.connect(run / "games.sqlite")) as reader:
        with store.writing(run) as writer:
            reader.execute("SELECT * FROM run").fetchall()
            writer.add([record(36, players)])
            if left == "a log without its index":
                shutil.copytree(run, "copy", ignore=shutil.ignore_patterns("*-shm"))
        if left == "one file":
            shutil.copytree(run, "copy", ignore=shutil.ignore_patterns("*-shm", "*-wal"))
    assert Path("copy/games.sqlite").read_bytes()[18] == 2  # The header's mark of WAL mode.
    Path("copy").chmod(0o555)
    done = cli("report", "copy", program=UNPRIVILEGED, status=1)
    Path("copy").chmod(0o755)
    assert "23 of 42 games" in done.stdout
    assert "standings.csv" in done.stderr
    assert "in copy cannot be written: Permission denied." in done.stderr


@pytest.mark.parametrize("missing", [1, 100, 4096])
def test_a_store_that_was_cut_short_is_damaged(run, missing):
    file = run / "games.sqlite"
    os.truncate(file, file.stat().st_size - missing)
    with pytest.raises(arena.ArenaError, match="is damaged"):
        SavedRun(run).verify()


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PureWindowsPath(r"\\server\share\a b\g"), "file:////server/share/a%20b/g"),
        (PureWindowsPath(r"C:\runs\g"), "file:///C:/runs/g"),
        (PurePosixPath("/runs/50% #1?/g"), "file:///runs/50%25%20%231%3F/g"),
    ],
)
def test_a_uri_never_has_a_host(path, uri):
    assert read_only.uri(path) == uri


def test_sqlite_takes_a_path_that_starts_like_a_network_share(run):
    with closing(read_only.connect(Path(f"/{run.resolve()}/games.sqlite"))) as database:
        assert database.execute("SELECT count(*) FROM games").fetchone() == (22,)
