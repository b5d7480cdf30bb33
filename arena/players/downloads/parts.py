"""The files and folders at one level of a download, whether it is a folder or a zip file."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from arena.players.files.hand_in import File, composed, files_at

_JUNK = frozenset({"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "Icon\r"})
# Tools name these after another file, so they can look like a platform's: the notes of macOS,
# an editor's lock or swap file, and what rsync or a cloud drive has half copied.
_SHADOW = re.compile(
    r"(?s)(\._|~\$|\.~lock\.|\.#).*|\..*\.\w+\.(sw.|tmp|icloud|~\w+|(?![a-z]{6})\w{6})"
)


class Part(NamedTuple):
    name: str
    is_folder: bool
    files: Callable[[], list[File]]
    """Their paths start below the part. This may raise `InvalidSubmission`."""
    children: Callable[[], list["Part"]]
    path: Path | None = None
    """Where it is, unless that is in a zip file."""


def is_junk(name: str, is_folder: bool) -> bool:
    """Say whether an operating system or an editor left this beside the submissions."""
    return name in _JUNK or (not is_folder and bool(_SHADOW.fullmatch(name)))


def is_hidden(name: str) -> bool:
    """A hidden name is skipped unless a platform gave it, as to a group called ".NET Frogs"."""
    return name.startswith((".", "~$")) or name.endswith("~")


def parts_in_folder(folder: Path, hidden: Container[Path]) -> list[Part]:
    return _in_order(_part_at(path, hidden) for path in folder.iterdir() if path not in hidden)


def _part_at(path: Path, hidden: Container[Path]) -> Part:
    def children() -> list[Part]:
        with suppress(OSError):  # Entering it will give the reason.
            if not path.is_symlink():  # It could lead to a classmate's folder.
                return parts_in_folder(path, hidden)
        return []

    is_folder = os.path.isdir(path)  # noqa: PTH112  # This never raises.
    return Part(composed(path.name), is_folder, partial(files_at, path, hidden), children, path)


def parts_in_zip(files: Iterable[File]) -> list[Part]:
    tops: dict[str, list[File]] = defaultdict(list)
    for file in files:
        path = file.path
        while path[:1] == ("..",):  # Keep the file, but inside the download.
            path = path[1:]
        if path:
            tops[path[0]].append(file._replace(path=path[1:]))
    return _in_order(_zipped_part(name, below) for name, below in tops.items())


def _zipped_part(name: str, files: list[File]) -> Part:
    is_folder = any(file.path or not file.open for file in files)
    return Part(name, is_folder, files.copy, partial(parts_in_zip, files))


def _in_order(parts: Iterable[Part]) -> list[Part]:
    kept = (part for part in parts if not is_junk(part.name, part.is_folder))
    return sorted(kept, key=lambda part: part.name)
