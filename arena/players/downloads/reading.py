"""What a platform's reader makes of a folder, and the tools that the readers share."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple, TypeVar

from arena.players.downloads.parts import Part
from arena.players.files import zips
from arena.players.files.archives import InvalidSubmission
from arena.players.files.hand_in import CODE, File, usable_name
from arena.players.player import Person
from arena.sandbox.limits import MB

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)
_COMPARED_BYTES = 16 * MB


class Fit(IntEnum):
    """How clearly the names are a platform's."""

    NO = 0
    UNCLEAR = 1
    """People name their own files like this, too."""
    LIKELY = 2
    """Enough for a folder of submissions, but not for a folder within one submission."""
    SURE = 3


class Work(NamedTuple):
    """What one student or one group has in a download."""

    author: str
    id: str
    parts: Sequence[Part]
    """Its files and folders, including those of earlier attempts."""
    files: Callable[[], list[File]]
    members: tuple[Person, ...] = ()
    is_doubtful: bool = False
    """Whether it may be several people's. It then counts only if the organizer has named the
    platform."""


class Reading(NamedTuple):
    fit: Fit
    works: Sequence[Work]
    bookkeeping: Sequence[Part] = ()
    """The platform's own files, which are nobody's."""

    @property
    def names(self) -> set[str]:
        """The names of all the parts that it accounts for."""
        parts = (part for work in self.works for part in work.parts)
        return {part.name for part in (*parts, *self.bookkeeping)}


def grouped(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def files_named(named: Iterable[tuple[Part, str]]) -> Callable[[], list[File]]:
    """List each part under the name that its author gave it. A platform's own folder has none."""
    named = list(named)
    return lambda: [
        file._replace(path=(name, *file.path) if name else file.path)
        for part, name in named
        for file in part.files()
        if name or file.path
    ]


def refused(reason: str) -> Callable[[], list[File]]:
    """Return a listing that raises when it is read, so that only its author is excluded."""

    def files() -> list[File]:
        raise InvalidSubmission(reason)

    return files


def is_code(name: str) -> bool:
    return usable_name(name).endswith(CODE)


def text_of(part: Part, limit: int) -> str:
    """Return the start of a platform's own file, or nothing if it cannot be read."""
    try:
        data = b"".join(_start(file, limit) for file in part.files() if not file.path)
    except InvalidSubmission:
        return ""
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def are_copies(listings: Sequence[Callable[[], list[File]]]) -> bool:
    """Say whether all have the same files. An empty or unreadable listing is never a copy."""
    try:
        listed = [{file.path: file for file in files() if file.open} for files in listings]
        sizes = {frozenset((path, file.size) for path, file in each.items()) for each in listed}
        if len(sizes) > 1 or not listed[0]:
            return False
        return all(len({_digest(each[path]) for each in listed}) == 1 for path in listed[0])
    except InvalidSubmission:
        return False


def _digest(file: File) -> bytes:
    return hashlib.sha256(_start(file, _COMPARED_BYTES)).digest()


def _start(file: File, limit: int) -> bytes:
    if not file.open:
        return b""
    with zips.damage_explained("/".join(file.path)), file.open() as stream:
        return stream.read(min(limit, file.size))
