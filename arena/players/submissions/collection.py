"""Splitting a folder or a zip file of submissions by author."""

import errno
import os
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from packaging.utils import canonicalize_name

from arena.errors import InputError
from arena.players import private_copy
from arena.players.archives import InvalidSubmission
from arena.players.submissions import zips
from arena.players.submissions.names import is_clutter, read_label
from arena.players.submissions.parts import File, HandIn, Part
from arena.text import describe_error


@contextmanager
def hand_ins(path: Path, hidden: Container[Path]) -> Iterator[list[HandIn]]:
    """Yield what is in the folder or the zip file, which can be read within this context."""
    if path.is_dir():
        yield by_author(part_at(each, hidden) for each in _listed(unwrapped(path, hidden), hidden))
        return
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise InputError(
            f'"{path.name}" is neither a folder nor a whole zip file ({describe_error(error)}). '
            "Download it again. To enter one player, use strategy."
        ) from None
    with archive:
        yield by_author(_parts_in_zip(zips.members(archive)))


def by_author(parts: Iterable[Part]) -> list[HandIn]:
    groups: dict[tuple[str, str, str], list[Part]] = defaultdict(list)
    for part in sorted(parts, key=lambda part: part.name):
        author, author_id = part.label[:2]
        if part.is_bare_wheel:  # Several authors may have kept one package name.
            groups[canonicalize_name(author.partition("-")[0]), "", part.name].append(part)
        else:
            groups[author, author_id, ""].append(part)
    in_order = sorted(groups, key=lambda key: (key[0], len(key[1]), *key[1:]))
    return [HandIn(*key[:2], groups[key]) for key in in_order]


def part_at(path: Path, hidden: Container[Path]) -> Part:
    name, is_folder = _composed(path.name), os.path.isdir(path)  # noqa: PTH112
    files = partial(_files_at, path, hidden)
    return Part(name, read_label(name, is_folder), is_folder, files, path)


def unwrapped(folder: Path, hidden: Container[Path] = ()) -> Path:
    """Return the folder in which a platform's download was unzipped, if that is all there is."""
    paths = _listed(folder, hidden)
    if len(paths) != 1 or not paths[0].is_dir() or part_at(paths[0], hidden).label.id:
        return folder
    has_ids = any(part_at(path, hidden).label.id for path in _listed(paths[0], hidden))
    return paths[0] if has_ids else folder


def _listed(folder: Path, hidden: Container[Path]) -> list[Path]:
    return [path for path in folder.iterdir() if not (is_clutter(path.name) or path in hidden)]


def _files_at(path: Path, hidden: Container[Path]) -> list[File]:
    if path.is_symlink():  # It could lead to another submission, or to the tournament file.
        return []
    files = []
    with _unreadable_explained():
        found = private_copy.list_submission(path, hidden).files if path.is_dir() else [path]
        for file in filter(Path.is_file, found):
            status, below = file.stat(), tuple(map(_composed, file.relative_to(path).parts))
            size = status.st_size
            files.append(File(below, size, size, status.st_mtime, partial(_open, file)))
    return files


def _open(file: Path) -> IO[bytes]:
    with _unreadable_explained():
        return file.open("rb")


@contextmanager
def _unreadable_explained() -> Iterator[None]:
    """In a shared folder, an author decides who may read a file, and can remove it at any time."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.ENOENT, errno.ENAMETOOLONG):
            raise
        name = Path(error.filename).name
        raise InvalidSubmission(f'"{name}" cannot be read: {error.strerror}') from None


def _parts_in_zip(files: list[File]) -> list[Part]:
    tops: dict[str, list[File]] = defaultdict(list)
    for file in files:
        path = file.path
        while path[:1] == ("..",):  # It is still somebody's, and stays inside.
            path = path[1:]
        if path and not is_clutter(path[0]):
            tops[path[0]].append(file._replace(path=path[1:]))
    parts = []
    for name, below in tops.items():
        is_folder = any(file.path or not file.open for file in below)
        parts.append(Part(name, read_label(name, is_folder), is_folder, below.copy))
    if len(parts) == 1 and parts[0].is_folder and not parts[0].label.id:
        return _parts_in_zip(parts[0].files())  # Somebody has zipped the folder of submissions.
    return parts


def _composed(name: str) -> str:
    """macOS writes an accent apart from its letter."""
    return unicodedata.normalize("NFC", name)
