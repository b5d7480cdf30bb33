"""The cache of built wheels and installed submissions, by content."""

import os
import shutil
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from pathlib import Path

from arena.players.snapshot import count_files


def cache_folder() -> Path:
    base = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return (base / "arena" / f"{sys.implementation.cache_tag}-{sysconfig.get_platform()}").resolve()


def cached(kind: str, key: str, fill: Callable[[Path, Path], None]) -> Path:
    """Return the cache's folder for `key`. It appears whole or not at all.

    `fill` gets the folder to make, and another to work in.
    """
    folder = cache_folder() / kind / key
    count = folder.with_suffix(".count")
    if folder.exists():
        # A cleaner of old files, or a deletion that was interrupted, leaves a part behind.
        expected = count.read_text() if count.exists() else ""
        if count_files(folder) >= (int(expected) if expected.isdigit() else 1):
            return folder
        shutil.rmtree(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="partial-", dir=folder.parent) as work:
        fill(target := Path(work, "target"), Path(work))
        count.write_text(str(count_files(target)))
        try:
            target.rename(folder)
        except OSError:
            if not folder.exists():  # Otherwise another run was quicker.
                raise
    return folder
