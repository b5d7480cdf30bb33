"""The cache of private copies, builds and installations, by content."""

import os
import shutil
import sys
import sysconfig
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs.unix import Unix

from arena.errors import ArenaError
from arena.players.files.snapshot import count_files
from arena.private_files import make_private
from arena.sandbox import scratch


@dataclass(frozen=True)
class OwnCache:
    """A cache that no other process uses, so its unused entries can safely be removed."""

    folder: Path
    elsewhere: Mapping[str, Path] = field(default_factory=dict)
    """Other folders for some kinds of entry."""
    used: set[Path] = field(default_factory=set)

    def remove_unused(self) -> None:
        for path in self.folder.glob("*/*/*"):
            if path.with_suffix("") not in self.used:
                remove = scratch.remove if path.is_dir() else os.unlink
                remove(str(path))


_own_cache: ContextVar[OwnCache | None] = ContextVar("own_cache", default=None)


@contextmanager
def own_cache(folder: Path, **elsewhere: Path) -> Iterator[OwnCache]:
    """Use this folder in place of the user's cache. A keyword names another for that kind."""
    cache = OwnCache(folder.resolve(), elsewhere)
    token = _own_cache.set(cache)
    try:
        yield cache
    finally:
        _own_cache.reset(token)


def cache_folder(kind: str) -> Path:
    """Return the folder for a kind of entry. It holds students' work, so it is private."""
    try:
        own = _own_cache.get()
        if own:
            base = own.elsewhere.get(kind, own.folder)
        else:
            base = Unix("arena").user_cache_path.expanduser()  # On any system.
        make_private(base)
        tempfile.TemporaryFile(dir=base).close()
    except (OSError, RuntimeError) as error:  # RuntimeError means that there is no home folder.
        cause = "this user has no home folder"
        if isinstance(error, OSError):
            cause = f"{base} cannot be written: {error.strerror}"
        raise ArenaError(
            f"Arena needs a cache for its copies of the submissions, but {cause}. "
            "Set XDG_CACHE_HOME to a folder that you can write to."
        ) from None
    return (base / f"{sys.implementation.cache_tag}-{sysconfig.get_platform()}").resolve() / kind


def existing(kind: str, key: str) -> Path | None:
    """Return the cache's folder for `key`, if it is there and whole."""
    folder = cache_folder(kind) / key
    if own := _own_cache.get():
        own.used.add(folder)
    if not folder.exists():
        return None
    # A cleaner of old files, or a deletion that was interrupted, leaves a part behind.
    count = folder.with_suffix(".count")
    expected = count.read_text() if count.exists() else ""
    if count_files(folder) >= (int(expected) if expected.isdigit() else 1):
        return folder
    shutil.rmtree(folder)
    return None


def cached(kind: str, key: str, fill: Callable[[Path, Path], object]) -> Path:
    """Return the cache's folder for `key`. It appears whole or not at all.

    `fill` gets the folder to make, and another to work in.
    """
    if folder := existing(kind, key):
        return folder
    folder = cache_folder(kind) / key
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="partial-", dir=folder.parent) as work:
        target = Path(work, "target")
        fill(target, Path(work))
        folder.with_suffix(".count").write_text(str(count_files(target)))
        try:
            target.rename(folder)
        except OSError:
            if not folder.exists():  # Otherwise another run was quicker.
                raise
    return folder
