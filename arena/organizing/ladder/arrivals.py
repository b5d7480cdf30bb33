"""Noticing that a ladder's files have changed, and telling which are still being copied."""

import glob
import os
import time
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from arena.players.downloads.collection import hand_ins_folder
from arena.players.downloads.parts import is_hidden, is_junk
from arena.players.files import listing
from arena.players.files.archives import InvalidSubmission
from arena.players.files.hand_in import composed
from arena.players.spec_paths import path_of, split_class
from arena.runner.isolation import hidden_paths
from arena.tournament.config.settings import Settings

QUIET_SECONDS = 2.0
_PATIENCE_SECONDS = 60.0
_TEMPORARY = (".part", ".partial", ".filepart", ".crdownload", ".download", ".tmp")


class Stamp(NamedTuple):
    """How a file or a folder looks from outside."""

    files: tuple[tuple[Path, int, int, int], ...]
    """Each one's path and size, and when its contents and its status were changed."""
    is_temporary: bool
    """Whether it is named as a file is while it is being copied."""

    @property
    def age(self) -> float:
        return time.time() - max((changed for *_, changed in self.files), default=0) / 1e9


def submissions_folders(settings: Settings) -> list[Path]:
    return [folder for folder, _ in _downloads(settings)]


def look(settings: Settings, more: Iterable[Path] = ()) -> dict[Path, Stamp]:
    """Stamp each hand-in in a folder of submissions, and all else that the file names."""
    stamps = {path: _stamp(path) for path in (*_named(settings), *more)}
    for folder, by_platform in _downloads(settings):
        for path in folder.iterdir():
            if composed(path.name) in by_platform:
                # The author chose this name, so an ending such as .part does not mean copying.
                stamps[path] = _stamp(path)._replace(is_temporary=False)
            elif not (is_hidden(path.name) or is_junk(path.name, is_folder=False)):
                stamps[path] = _stamp(path)
    return {path: stamp for path, stamp in stamps.items() if stamp.files}


def changed(before: dict[Path, Stamp], now: dict[Path, Stamp]) -> set[Path]:
    return {path for path in before.keys() | now.keys() if before.get(path) != now.get(path)}


def unfinished(stamps: dict[Path, Stamp]) -> set[Path]:
    """Return the paths that seem to be still being copied, though they have not changed."""
    being_written = _open_for_writing()
    return {
        path
        for path, stamp in stamps.items()
        if stamp.is_temporary
        or any(str(file) in being_written for file, *_ in stamp.files)
        # A damaged file also looks partial, so wait for it only for a limited time.
        or (stamp.age < _PATIENCE_SECONDS and _looks_partial([file for file, *_ in stamp.files]))
    }


def _downloads(settings: Settings) -> Iterator[tuple[Path, set[str]]]:
    for spec in settings.players or ():
        if spec.submissions and (path := _path(settings, spec.submissions)).is_dir():
            yield hand_ins_folder(path, spec.platform, hidden_paths(settings))


def _named(settings: Settings) -> Iterator[Path]:
    yield from (path.resolve() for path in (settings.file, settings.roster_file) if path)
    yield from settings.game_code.paths if settings.game_code else ()
    for spec in settings.players or ():
        strategy, _ = split_class(spec.strategy)
        wheels = glob.glob(spec.package, root_dir=settings.home)  # noqa: PTH207  # May be absolute.
        download = "" if _path(settings, spec.submissions).is_dir() else spec.submissions
        others = [*spec.files, *spec.command, spec.adapter]
        for name in filter(None, [download, strategy, *wheels, *others]):
            yield _path(settings, name)


def _path(settings: Settings, name: str) -> Path:
    return Path(os.path.realpath(path_of(settings.home, name)))


def _stamp(path: Path) -> Stamp:
    paths = [path]
    with suppress(InvalidSubmission, OSError):  # Entering it will give the reason.
        if path.is_dir() and not path.is_symlink():
            paths += listing.list_submission(path, ()).files
    stamps = []
    for each in paths:
        with suppress(OSError):
            status = each.lstat()
            stamps.append((each, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return Stamp(tuple(stamps), path.name.lower().endswith(_TEMPORARY))


def _looks_partial(paths: list[Path]) -> bool:
    with suppress(OSError):
        found = [path for path in paths if path.is_file()]
        is_empty = not any(file.stat().st_size for file in found)
        return is_empty or any(file.suffix in _TEMPORARY or _is_cut_short(file) for file in found)
    return False


def _is_cut_short(file: Path) -> bool:
    if file.suffix.lower() not in (".zip", ".whl"):
        return False
    with file.open("rb") as stream:
        return stream.read(2) == b"PK" and not zipfile.is_zipfile(stream)


def _open_for_writing() -> set[str]:
    if not psutil.LINUX:  # Elsewhere, psutil does not say how a file was opened.
        return set()
    paths: set[str] = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError, KeyError):  # The last is for a mode that it lacks.
            paths.update(file.path for file in process.open_files() if file.mode != "r")
    return paths
