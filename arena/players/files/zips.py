"""Reading a zip file that anyone may have made, on any system.

`zipfile` alone reads a name without the UTF-8 flag as code page 437, and unpacks bzip2 and LZMA
with no limit on memory. A wheel is read here too, so it gets the same limits and may need no uv.
"""

import io
import re
import stat
import struct
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO

from arena.players.files.archives import InvalidSubmission
from arena.players.files.hand_in import File, composed
from arena.players.files.listing import MAX_FILES
from arena.sandbox.blame.installs import raise_unless_players_read_fault
from arena.sandbox.limits import MB
from arena.text import describe_error, one_line

_MAX_DIRECTORY_BYTES = 8 * MB
_IS_ENCRYPTED, _IS_UTF_8 = 0x1, 0x800
_UNICODE_PATH = 0x7075
_MADE_ON_UNIX = 3
_LONGEST_LINK = 500
# Python unpacks the other methods without a limit on memory.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ZIP_AGAIN = "Zip it again with your system's own tool, and with no password"


class _LimitedReader(io.BufferedReader):
    """`ZipFile` reads the whole list of members in one call, and keeps an object for each."""

    def read(self, size: int | None = -1) -> bytes:
        if size and size > _MAX_DIRECTORY_BYTES:
            raise InvalidSubmission(f"it is beyond the limit of {MAX_FILES:,} files")
        return super().read(size)


@contextmanager
def opened(path: Path) -> Iterator[zipfile.ZipFile]:
    """Open a zip file that a student made."""
    with _LimitedReader(io.FileIO(path)) as stream:
        with damage_explained(path.name):
            archive = zipfile.ZipFile(stream)
        yield archive


@contextmanager
def damage_explained(name: str) -> Iterator[None]:
    try:
        yield
    except InvalidSubmission:
        raise
    except Exception as error:  # A damaged header can raise nearly anything.
        raise_unless_players_read_fault(name, error)
        cause = getattr(error, "strerror", None) or describe_error(error)
        raise InvalidSubmission(
            f'"{one_line(name, 100)}" cannot be unpacked ({cause}). Zip it and hand it in again'
        ) from None


def members(archive: zipfile.ZipFile) -> list[File]:
    """List the members, with their paths as they were meant. `..` is still among them."""
    listed = []
    for member in archive.infolist():
        name = _name(member).replace("\\", "/")  # Some tools on Windows write backslashes.
        # An absolute path is taken from the archive's top, as other tools take it.
        parts = re.sub(r"^[A-Za-z]:/", "", name).split("/")
        if not (path := tuple(part for part in parts if part not in ("", "."))):
            continue
        read, link = None, ""
        if member.create_system == _MADE_ON_UNIX and stat.S_ISLNK(member.external_attr >> 16):
            with suppress(Exception), _open(archive, member, member.filename) as stream:
                link = composed(stream.read(_LONGEST_LINK).decode())
            if not link:  # A link that cannot be read is left out.
                continue
        elif not name.endswith("/"):
            read = partial(_open, archive, member, path[-1])
        modified = time.mktime((*member.date_time, 0, 0, -1))
        listed.append(File(path, member.file_size, member.compress_size, modified, read, link))
    return listed


def _open(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> IO[bytes]:
    if member.flag_bits & _IS_ENCRYPTED:
        raise InvalidSubmission(f'"{name}" is encrypted. {_ZIP_AGAIN}')
    if member.compress_type not in _METHODS:
        raise InvalidSubmission(f'"{name}" is compressed in an unusual way. {_ZIP_AGAIN}')
    return archive.open(member)


def _name(member: zipfile.ZipInfo) -> str:
    """macOS and Linux write UTF-8 and may not say so. Windows may write a DOS code page."""
    name = member.orig_filename
    if not member.flag_bits & _IS_UTF_8:
        raw = name.encode("cp437")
        try:
            name = (_unicode_path(member.extra, raw) or raw).decode()
        except UnicodeDecodeError:
            name = _from_code_page(raw)
    return composed(name.partition("\0")[0])


def _from_code_page(raw: bytes) -> str:
    """Decode an unknown code page. The US and Western European ones agree on most letters."""
    letters = zip(raw.decode("cp437"), raw.decode("cp850"), strict=True)
    return "".join(western if western.isalpha() else american for american, western in letters)


def _unicode_path(extra: bytes, raw: bytes) -> bytes:
    """Return the name in UTF-8 that some tools add beside the one in a code page."""
    with suppress(struct.error):
        while extra:
            kind, size = struct.unpack_from("<HH", extra)
            if kind == _UNICODE_PATH and struct.unpack_from("<I", extra, 5)[0] == zlib.crc32(raw):
                return extra[9 : 4 + size]
            extra = extra[4 + size :]
    return b""
