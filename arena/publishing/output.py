"""The folder that is published into. Arena replaces what it wrote there, and nothing else."""

import ctypes
import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from arena.errors import ArenaError, InputError
from arena.report import files
from arena.sandbox import scratch
from arena.storage import folders

PUBLIC, FEEDBACK, GRADES = OUTPUTS = "public", "feedback", "grades.csv"
_AT_FDCWD, _EXCHANGE = -100, 2


class Shown(NamedTuple):
    """What the outputs are of."""

    is_anonymous: bool = False
    edition: int | None = None
    """A ladder's."""


class Output:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.own = folder / ".arena"
        """Marks the folder as one that Arena publishes into, and has its working files."""
        self._list = self.own / "published.json"
        self._note = self.own / "shown.json"

    @contextmanager
    def replacing(self, shown: Shown) -> Iterator[Path]:
        """Yield a folder to write the outputs in. Each then takes the old one's place at once."""
        draft = self.own / "draft"
        for name in OUTPUTS:  # Where two folders cannot be swapped, a kill may leave neither.
            if (draft / f"{name}.old").exists() and not os.path.lexists(self.folder / name):
                (draft / f"{name}.old").rename(self.folder / name)
        scratch.remove(str(draft))
        draft.mkdir()
        try:
            yield draft
            before = set(_read_list(self._list))
            now = {path for name in OUTPUTS for path in _tree(draft, name)}
            for name in OUTPUTS:
                self._keep_foreign_files(name, before, draft)
            for path in before & now:
                _copy_rights(self.folder / path, draft / path)
            _write_json(self._list, sorted(before | now))
            _write_json(self._note, Shown(self.shown.is_anonymous))
            for name in OUTPUTS:
                _put_in_place(draft / name, self.folder / name)
            _write_json(self._list, sorted(now))
            _write_json(self._note, shown)
        finally:
            if not any(draft.glob("*.old")) or self.is_whole:
                scratch.remove(str(draft))

    @property
    def is_whole(self) -> bool:
        return all((self.folder / name).exists() for name in OUTPUTS)

    @property
    def shown(self) -> Shown:
        return Shown(*_read_list(self._note)[:2])

    def _keep_foreign_files(self, name: str, written: set[str], draft: Path) -> None:
        """Carry over what someone else has put among the outputs, such as a CNAME or a comment."""
        for path in _tree(self.folder, name):
            old, new = self.folder / path, draft / path
            if path in written:
                continue
            if path.endswith("/"):
                new.mkdir(parents=True, exist_ok=True)
            elif os.path.lexists(new):
                raise ArenaError(
                    f"{folders.display_path(old)} is in the way, and Arena did not write it. Move "
                    "it, or publish into another folder."
                )
            else:
                new.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(old, new, follow_symlinks=False)


@contextmanager
def claimed(out: Path) -> Iterator[Output]:
    """Lock a folder that is new, or empty, or has been published into before."""
    output = Output(out)
    if out.exists() and not output.own.is_dir() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(
            f"--out {out} has files that Arena did not publish, and nothing is overwritten. Name "
            "a new or empty folder."
        )
    output.own.mkdir(0o700, parents=True, exist_ok=True)
    with folders.locked(output.own, f"Another process is publishing into {out}."):
        yield output


def _read_list(file: Path) -> list[Any]:
    try:
        return list(json.loads(file.read_text("utf-8")))
    except (FileNotFoundError, ValueError, TypeError):
        return []


def _write_json(file: Path, value: object) -> None:
    with files.replacing(file) as stream:
        json.dump(value, stream, indent=0)


def _copy_rights(old: Path, new: Path) -> None:
    """An organizer may have closed grades.csv to others, or opened a folder to one author."""
    with suppress(OSError):
        if old.is_dir() == new.is_dir():
            shutil.copymode(old, new)
            if sys.platform != "win32":
                os.chown(new, -1, old.stat().st_gid)


def _tree(root: Path, name: str) -> Iterator[str]:
    """Yield a path and all below it, with a slash after each folder. Links are not followed."""
    path = root / name
    if path.is_dir() and not path.is_symlink():
        yield f"{name}/"
        for child in path.iterdir():
            yield from _tree(root, str(PurePosixPath(name, child.name)))
    elif os.path.lexists(path):
        yield name


def _put_in_place(new: Path, place: Path) -> None:
    if not place.is_dir():
        new.replace(place)
    elif not _swap(new, place):
        place.rename(new.with_name(f"{new.name}.old"))
        new.rename(place)


def _swap(one: Path, other: Path) -> bool:
    """Swap two folders in one step, if the system and the file system can."""
    if os.name != "posix":
        return False
    libc, first, second = ctypes.CDLL(None), os.fsencode(one), os.fsencode(other)
    if sys.platform == "darwin":
        return not libc.renamex_np(first, second, _EXCHANGE)
    rename = getattr(libc, "renameat2", None)
    return rename is not None and not rename(_AT_FDCWD, first, _AT_FDCWD, second, _EXCHANGE)
