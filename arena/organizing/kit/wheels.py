"""Making a wheel of an installed package, so that students run the organizer's very code."""

import csv
import io
import re
import zipfile
from base64 import urlsafe_b64encode
from collections.abc import Mapping
from hashlib import sha256
from importlib.metadata import Distribution
from pathlib import Path

from arena.players.files.snapshot import contents

_WHEEL = "Wheel-Version: 1.0\nGenerator: arena\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def wheel_of(package: Distribution, modules: Mapping[str, str]) -> tuple[str, bytes]:
    """Return a wheel's file name and contents. `modules` maps top-level names to their paths.

    It needs no build tool and no checkout, and an editable install gives the code as it is now.
    """
    stem = f"{re.sub(r'[-_.]+', '_', package.name).lower()}-{package.version}"
    files = {
        file.relative_to(Path(path).parent).as_posix(): file.read_bytes()
        for path in modules.values()
        for file in contents(Path(path))
        if not file.name.startswith(".")
    }
    about = {
        "METADATA": package.read_text("METADATA") or package.read_text("PKG-INFO") or "",
        "entry_points.txt": package.read_text("entry_points.txt") or "",
        "top_level.txt": "".join(f"{name}\n" for name in modules),
        "WHEEL": _WHEEL,
    }
    files |= {f"{stem}.dist-info/{name}": text.encode() for name, text in about.items()}
    record = f"{stem}.dist-info/RECORD"
    return f"{stem}-py3-none-any.whl", zipped({**files, record: _record(files, record)})


def _record(files: Mapping[str, bytes], own_name: str) -> bytes:
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    for name, data in files.items():
        digest = urlsafe_b64encode(sha256(data).digest()).rstrip(b"=").decode()
        writer.writerow([name, f"sha256={digest}", len(data)])
    writer.writerow([own_name, "", ""])
    return text.getvalue().encode()


def zipped(files: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(
                name
            )  # With no date, so that the same files give the same zip.
            member.external_attr = 0o100644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return stream.getvalue()
