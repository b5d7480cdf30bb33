"""Testing the machine itself for the shortages that make sound code fail."""

import os
import shutil
import tempfile
import threading
from pathlib import Path

from arena.sandbox.limits import MB

# Others may have freed their files since the failure, so this is several players' allowance.
_LOW_BYTES = 1024 * MB
_LOW_FILES = 16_000


def temporary_folder() -> str:
    return os.environ.get("TMPDIR") or tempfile.gettempdir()


def is_disk_full(folder: str | Path) -> bool:
    return _has_less_than(folder, MB, 1)


def is_disk_low(folder: str | Path) -> bool:
    """Say whether a report of a full disk is credible."""
    if _has_less_than(folder, _LOW_BYTES, _LOW_FILES):
        return True
    try:  # The file system's totals do not show a quota.
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(bytes(MB))
    except OSError:
        return True
    return False


def _has_less_than(folder: str | Path, size: int, files: int) -> bool:
    if not hasattr(os, "statvfs"):
        return shutil.disk_usage(folder).free < size
    disk = os.statvfs(folder)
    # A file system with no fixed number of blocks or of files reports a total of zero.
    lacks_space = disk.f_blocks > 0 and disk.f_bavail * disk.f_frsize < size
    return lacks_space or (disk.f_files > 0 and disk.f_favail < files)


def can_start_thread() -> bool:
    try:
        threading.Thread().start()
    except RuntimeError:
        return False
    return True
