"""The limits on what a submitted wheel or archive may unpack to."""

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


def unpack(archive: Path, folder: Path) -> None:
    """Unpack a zip or tar file, if it is within the limits."""
    limit = SizeLimit(archive.name, archive.stat().st_size)
    if zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as members:
            limit.add(member.file_size for member in members.infolist())
        shutil.unpack_archive(archive, folder, "zip")
    else:
        with tarfile.open(archive) as tar:
            limit.add(member.size for member in tar)
            tar.extractall(folder, filter="data")
