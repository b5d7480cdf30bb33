"""The limits on what a submitted wheel or archive may unpack to."""

import copy
import shutil
import tarfile
import zipfile
from collections.abc import Iterable
from pathlib import Path

from arena.errors import CannotPlay
from arena.sandbox.limits import MB

_MAX_MB = 2048
_ALWAYS_ALLOWED_MB, _MAX_RATIO = 100, 100
_BLOCK_BYTES = 4096  # Even an empty file takes about this much.


class InvalidSubmission(CannotPlay):
    """What was handed in is wrong."""


class SizeLimit:
    """Counts what an archive unpacks to, and refuses it once that is over a limit."""

    def __init__(self, name: str, packed_bytes: int) -> None:
        self._name = name
        self._proportionate = max(_ALWAYS_ALLOWED_MB * MB, _MAX_RATIO * packed_bytes)
        self._total = 0

    def add(self, sizes: Iterable[int]) -> None:
        for size in sizes:
            self._total += max(size, _BLOCK_BYTES)
            if self._total > self._proportionate:
                raise InvalidSubmission(
                    f"{self._name} would unpack to more than the limit of {_MAX_RATIO} times its "
                    f"size, which holds from {_ALWAYS_ALLOWED_MB} MB up"
                )
            if self._total > _MAX_MB * MB:
                raise InvalidSubmission(f"{self._name} would unpack to more than {_MAX_MB} MB")


def check_unpacked_size(archive: Path, sizes: Iterable[int]) -> None:
    """Refuse an archive whose members have these sizes, if it is over a limit."""
    SizeLimit(archive.name, archive.stat().st_size).add(sizes)


def check_declared_sizes(archive: zipfile.ZipFile) -> None:
    """Raise `BadZipFile` if a member is larger than it says. uv would unpack all of it."""
    for member in archive.infolist():
        longer = copy.copy(member)
        longer.file_size += 1
        with archive.open(longer) as stream:
            size = sum(map(len, iter(lambda: stream.read(MB), b"")))
        if size != member.file_size:
            raise zipfile.BadZipFile(f"{member.filename} is not of the size that it declares")


def unpack(archive: Path, folder: Path) -> None:
    """Unpack a zip or tar file, if it is within the limits."""
    if zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as members:
            check_unpacked_size(archive, (member.file_size for member in members.infolist()))
        shutil.unpack_archive(archive, folder, "zip")
    else:
        with tarfile.open(archive) as tar:
            check_unpacked_size(archive, (member.size for member in tar))
            tar.extractall(folder, filter="data")
