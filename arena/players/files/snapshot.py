"""Hashing a player's files, and making sure that a run plays what it hashed.

Python files play from the text that was hashed, but keep their real `__file__`, so that data beside
them is found. Other files are watched by size and date before each block's games are stored.
"""

import hashlib
import json
import os
from collections.abc import Container, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

_LARGEST_TEXT = 2**20


class Stamp(NamedTuple):
    """How a file was when it was hashed."""

    size: int
    modified: int
    status_changed: int
    sha256: str = ""


@dataclass
class Snapshot:
    """Python files are kept as text, so editing them does no harm. The others are watched."""

    texts: dict[str, bytes] = field(default_factory=dict)
    stamps: dict[str, Stamp] = field(default_factory=dict)
    file_counts: dict[str, int] = field(default_factory=dict)
    """For the folders of installed libraries, which have too many files to watch."""
    listings: dict[str, frozenset[str]] = field(default_factory=dict)
    """The names in each folder to which nothing may be added."""

    def digest(
        self, paths: Iterable[Path], keep_texts: bool = False, only: Container[Path] | None = None
    ) -> str:
        """Hash these files and folders by content, wherever they are, and remember them."""
        total = hashlib.sha256()
        for path in paths:
            for file in contents(path):
                if only is None or file in only:
                    total.update(os.fsencode(file.relative_to(path).as_posix()) + b"\0")
                    total.update(bytes.fromhex(self._add(file, keep_texts)))
        return total.hexdigest()

    def _add(self, file: Path, keep_text: bool) -> str:
        stamp = _stamp(str(file))  # First, so that a change while it is read will be noticed.
        if keep_text and file.suffix == ".py" and stamp.size <= _LARGEST_TEXT:
            self.texts[str(file)] = text = file.read_bytes()
            return hashlib.sha256(text).hexdigest()
        sha256 = file_hash(file)
        if not _is_incidental(file.name):
            self.stamps[str(file)] = stamp._replace(sha256=sha256)
        return sha256

    def watch(self, files: Iterable[Path]) -> None:
        """Remember files that were hashed in another form, such as the wheel that held them."""
        self.stamps |= {str(file): _stamp(str(file)) for file in files}

    def watch_listings(self, folders: Iterable[Path]) -> None:
        for folder in folders:
            for inner, subfolders, files in os.walk(folder):
                if Path(inner).name != "__pycache__":
                    self.listings[inner] = frozenset([*subfolders, *files])

    def added_path(self) -> str | None:
        for folder, names in self.listings.items():
            with suppress(OSError):
                for path in Path(folder).iterdir():
                    if path.name not in names and not _is_incidental(path.name):
                        return str(path)
        return None

    def changed_path(self, thoroughly: bool) -> str | None:
        """Return a path that is not as it was. `thoroughly` also looks for any missing file."""
        for path, was in self.stamps.items():
            try:
                now = _stamp(path)
                # A new date is a change even with equal contents: an edit may have been undone.
                if (now.size, now.modified) != (was.size, was.modified):
                    return path
                if was.sha256 and now.status_changed != was.status_changed:
                    if file_hash(Path(path)) != was.sha256:
                        return path
                    self.stamps[path] = now._replace(sha256=was.sha256)
            except OSError:
                return path
        if not thoroughly:
            return None
        gone = [path for path in self.texts if not Path(path).exists()]
        gone += [path for path, count in self.file_counts.items() if count_files(path) < count]
        return gone[0] if gone else None


def digest(paths: Iterable[Path]) -> str:
    return Snapshot().digest(paths)


def contents(path: Path) -> list[Path]:
    """Return a file, or the files in a folder, without Python's caches."""
    if not path.is_dir():
        return [path]
    files = (file for file in path.rglob("*") if file.is_file())
    # By parts, which Windows would otherwise compare without regard to case.
    kept = (file for file in files if "__pycache__" not in file.relative_to(path).parts)
    return sorted(kept, key=lambda file: file.parts)


def count_files(folder: str | Path) -> int:
    return sum(len(names) for top, _, names in os.walk(folder) if not top.endswith("__pycache__"))


def file_hash(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def json_hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def _is_incidental(name: str) -> bool:
    """Editors, Python and a strategy's logging write such files beside the code."""
    return name.startswith(".") or name.endswith(("~", ".log", "__pycache__"))


def _stamp(path: str) -> Stamp:
    status = os.stat(path)  # noqa: PTH116  # It runs for every file after every block.
    return Stamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns)
