"""A run's folder: choosing one, and locking it for one writer."""

import itertools
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from arena.errors import ArenaError, InputError
from arena.private_files import PRIVATE_FOLDER, make_private
from arena.results.storage.store import FILE_NAME
from arena.text import file_name

Folder = str | os.PathLike[str] | None
RESULTS = "results"
GAME = "game"
"""The folder in a run that has a copy of the game's files."""
_EXAMPLE = "example"


def unused(out: Folder) -> Path | None:
    """Return the folder that the user chose, if any. It must be new or empty."""
    path = Path(out) if out else None
    if path and path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"--out {path} must be a new or empty folder: a run is never overwritten.")
    return path


def create(home: Path, name: str, out: Path | None, subfolder: str = "") -> Path:
    """Make `out`, or a folder under results/ that no other run has, for its owner alone.

    A run in a `subfolder` of results/ never counts as the newest.
    """
    if out:
        return make_private(out)
    (parent := home / RESULTS / subfolder).mkdir(parents=True, exist_ok=True)
    stem = f"{file_name(name)}-{datetime.now():%Y%m%d-%H%M%S}"
    for attempt in itertools.count(1):
        folder = parent / (stem if attempt == 1 else f"{stem}-{attempt}")
        with suppress(FileExistsError):
            folder.mkdir(PRIVATE_FOLDER)
            break
    return folder


@contextmanager
def emptied_on_error(folder: Path) -> Iterator[None]:
    """Take back the files of a run that could not be made, so that `--out` can be used again."""
    try:
        yield
    except (OSError, ArenaError):
        for name in ("logs", GAME):
            shutil.rmtree(folder / name, ignore_errors=True)
        with suppress(OSError):
            for file in folder.glob(f"{FILE_NAME}*"):
                file.unlink()
        raise


@contextmanager
def locked(folder: Path, if_taken: str = "") -> Iterator[None]:
    """Lock the folder. The kernel releases the lock when this process ends, however it ends."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            message = if_taken or f"The run in {folder} is still going, in another process."
            raise ArenaError(message) from None
        except OSError:
            pass  # Some network file systems cannot lock a folder.
        yield
    finally:
        os.close(descriptor)


def newest_first() -> list[Path]:
    """Return the runs under results/ by when they were played. The shipped example never counts."""
    runs = {store.parent for store in Path(RESULTS).glob(f"*/{FILE_NAME}")}
    runs.discard(Path(RESULTS, _EXAMPLE))
    if not runs:
        raise InputError(
            f"There is no run under {RESULTS}/. Name a run's folder, or make one with arena run."
        )
    return sorted(runs, key=lambda run: ((run / FILE_NAME).stat().st_mtime, run.name), reverse=True)


def is_in_a_run(folder: Path) -> bool:
    return any(os.path.exists(each / FILE_NAME) for each in (folder, *folder.parents))  # noqa: PTH110


def display_path(path: Path) -> str:
    """Return a path as a user would type it here."""
    here, path = Path.cwd(), path.absolute()
    return as_argument(path.relative_to(here) if path.is_relative_to(here) else path)


def as_argument(path: Path) -> str:
    """Return a path in a form that a command cannot take for an option."""
    return f".{os.sep}{path}" if str(path).startswith("-") else str(path)


def relative_path(path: Path, start: Path) -> str:
    """Return the way from `start` to `path`. Between two drives on Windows, that is absolute."""
    try:
        return os.path.relpath(path, start)
    except ValueError:
        return str(path)
