"""The folder that is published into. Arena replaces what it wrote there, and nothing else."""

import ctypes
import json
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any

from arena.errors import ArenaError, InputError
from arena.organizing.publishing.publication import Publication
from arena.players.files.snapshot import file_hash
from arena.private_files import PRIVATE_FILE, make_private
from arena.report import files
from arena.results.storage import folders
from arena.results.storage.run_spec import RunSpec
from arena.results.storage.store import StoreUnusable
from arena.sandbox import scratch
from arena.text import counted, one_line

PUBLIC, FEEDBACK, GRADES = "public", "feedback", "grades.csv"
_OUTPUTS = (PUBLIC, FEEDBACK, GRADES)
_EDITABLE = (GRADES, "/status.txt")
"""An organizer may well type marks or a comment into these."""
_AT_FDCWD, _EXCHANGE = -100, 2


class Output:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.own = folder / ".arena"
        """Marks the folder as one that Arena publishes into, and has its working files."""
        self._list = self.own / "published.json"
        self._note = self.own / "shown.json"

    @contextmanager
    def replacing(self, new: Publication, warn: Callable[[str], None]) -> Iterator[Path]:
        """Yield a folder to write the outputs in. Each then takes the old one's place at once."""
        draft = self.own / "draft"
        for name in _OUTPUTS:  # Where two folders cannot be swapped, a kill may leave neither.
            if (draft / f"{name}.old").exists() and not os.path.lexists(self.folder / name):
                (draft / f"{name}.old").rename(self.folder / name)
        scratch.remove(str(draft))
        try:
            draft.mkdir()
            yield draft
            old, before = self.publication, set(_read_json(self._list) or ())
            now = {path for name in _OUTPUTS for path in _tree(draft, name)}
            hashes = {path: file_hash(draft / path) for path in now if path.endswith(_EDITABLE)}
            self._keep_edited_files(old, warn)
            for name in _OUTPUTS:
                self._keep_foreign_files(name, before, draft)
            _close_to_others(draft)
            for path in before & now:
                _copy_rights(self.folder / path, draft / path)
            _write_json(self._list, sorted(before | now))
            # After a kill from here on, the next time must hide whatever either of the two hid.
            self._write_note(new._replace(hidden=max(old.hidden, new.hidden), edition=0))
            for name in _OUTPUTS:
                _put_in_place(draft / name, self.folder / name)
            _write_json(self._list, sorted(now))
            self._write_note(new._replace(hashes=hashes))
        except (OSError, StoreUnusable) as error:
            raise ArenaError(
                f"{self.folder} cannot be written: {error.strerror or error}. Free some space or "
                "name another folder with --out, and publish again."
            ) from None
        finally:
            if not any(draft.glob("*.old")) or self.is_whole:
                scratch.remove(str(draft))

    @property
    def is_whole(self) -> bool:
        return all((self.folder / name).exists() for name in _OUTPUTS)

    @property
    def publication(self) -> Publication:
        note = _read_json(self._note)
        return Publication.from_json(note) if note else Publication()

    def way_to(self, home: Path) -> str:
        """Return a path to a tournament file's folder that still holds if both are moved."""
        return folders.relative_path(home.resolve(), self.folder.resolve())

    def require_related(self, spec: RunSpec, home: Path) -> None:
        if not (old := self.publication).is_related(spec, self.way_to(home)):
            raise InputError(
                f'{self.folder} has the grades of another tournament, "{one_line(old.tournament)}" '
                f"with {counted(len(old.entrants), 'entrant')}. Nothing is overwritten. Name a new "
                "folder with --out, or the run that belongs there."
            )

    def migrate(self) -> None:
        """Bring over a folder that 0.2.0 published, which was open to other users."""
        if isinstance(note := _read_json(self._note), list):
            _close_to_others(self.folder)
            self._write_note(Publication.from_feedback(self.folder / FEEDBACK, note[0]))

    def _write_note(self, publication: Publication) -> None:
        _write_json(self._note, publication._asdict())

    def _keep_edited_files(self, old: Publication, warn: Callable[[str], None]) -> None:
        for path, written in old.hashes.items():
            if (file := self.folder / path).is_file() and file_hash(file) != written:
                copies = (file.with_stem(f"{file.stem}-edited-{number}") for number in count(1))
                copy = next(copy for copy in copies if not os.path.lexists(copy))
                copy.touch(PRIVATE_FILE)
                shutil.copy(file, copy)
                warn(f"{file} had been edited. That version is now {copy.name}.")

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
    make_private(output.own)
    with folders.locked(
        output.own, f"Another process is publishing into {out}. Stop that ladder or server first."
    ):
        output.migrate()
        yield output


def _read_json(file: Path) -> Any:
    try:
        return json.loads(file.read_text("utf-8"))
    except (FileNotFoundError, ValueError):
        return None


def _write_json(file: Path, value: object) -> None:
    with files.replacing(file) as stream:
        json.dump(value, stream, indent=0)


def _close_to_others(root: Path) -> None:
    """Each author's folder is closed too, so that opening one does not open the others."""
    for folder in (*root.glob(FEEDBACK), *root.glob(f"{FEEDBACK}/*/")):
        make_private(folder)
    with suppress(OSError):  # Some file systems keep no modes.
        (root / GRADES).chmod(PRIVATE_FILE)


def _copy_rights(old: Path, new: Path) -> None:
    """An organizer may have opened grades.csv to the staff, or a folder to its author."""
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
