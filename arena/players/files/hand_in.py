"""What one author has handed in, before it is unpacked. It may lie in a folder or a zip file."""

import errno
import os
import re
import unicodedata
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from arena.players.files.archives import InvalidSubmission
from arena.players.files.listing import Listing, list_submission, real_path
from arena.players.player import Person

CODE = (".py", ".whl", ".zip", "bot.toml")
# An editor on Windows adds .txt to a name, and then hides it.
_ADDED_TXT = re.compile(r"(?i)(\.py|\.toml|(?<=^requirements)\.txt)\.txt$")


class File(NamedTuple):
    path: tuple[str, ...]
    size: int
    packed_size: int
    modified: float
    open: Callable[[], IO[bytes]] | None
    """`None` for a folder or a link."""
    link: str = ""
    """Where a link leads."""


class HandIn(NamedTuple):
    author: str
    id: str
    source: str
    """The names of its files or folders among the submissions."""
    files: Callable[[], list[File]]
    """Under the names that the author gave them. This may raise `InvalidSubmission`."""
    paths: tuple[Path, ...] = ()
    """Where those files or folders are, unless that is in a zip file."""
    members: tuple[Person, ...] = ()
    """Who handed it in, where the learning platform tells more than `author` and `id`."""
    is_bare_wheel: bool = False
    """Whether nothing but its package's name tells whose it is."""


def hand_in_at(path: Path, hidden: Container[Path]) -> HandIn:
    """Return a single file or folder as a hand-in that is named after it."""
    name = composed(path.name)

    def files() -> list[File]:
        return [file._replace(path=(name, *file.path)) for file in files_at(path, hidden)]

    return HandIn(name if path.is_dir() else stem_of(name), "", name, files, (path,))


def files_at(path: Path, hidden: Container[Path]) -> list[File]:
    """List a file or a folder. The paths start below it."""
    if path.is_symlink():  # It could lead to another submission, or to the tournament file.
        return []
    with _unreadable_explained():
        if path.is_dir():
            listing = list_submission(path, hidden)
        else:
            listing = Listing([path] if path.is_file() else [], [], [])
        files = [File(_below(path, folder), 0, 0, 0, None) for folder in listing.folders[1:]]
        for link in listing.links:
            if real := real_path(link):
                target = composed(os.path.relpath(real, link.parent.resolve()))
                files.append(File(_below(path, link), 0, 0, 0, None, target))
        for file in listing.files:
            status = file.stat()
            size, modified = status.st_size, status.st_mtime
            files.append(File(_below(path, file), size, size, modified, partial(_open, file)))
    return files


def _below(top: Path, path: Path) -> tuple[str, ...]:
    return tuple(map(composed, path.relative_to(top).parts))


def _open(file: Path) -> IO[bytes]:
    with _unreadable_explained():
        return file.open("rb")


@contextmanager
def _unreadable_explained() -> Iterator[None]:
    """Blame the author, who in a shared folder can make a file unreadable or remove it."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.ENOENT, errno.ENAMETOOLONG):
            raise
        name = Path(error.filename).name
        raise InvalidSubmission(f'"{name}" cannot be read: {error.strerror}') from None


def usable_name(name: str) -> str:
    """Return the name under which Python and Arena look for the file."""
    return re.sub(
        r"(?i)\.(py|zip|whl)$", lambda found: found[0].lower(), _ADDED_TXT.sub(r"\1", name)
    )


def stem_of(name: str) -> str:
    return PurePosixPath(usable_name(name)).stem.removesuffix(".tar")


def composed(name: str) -> str:
    """Join each accent to its letter. macOS writes them as two characters."""
    return unicodedata.normalize("NFC", name)
