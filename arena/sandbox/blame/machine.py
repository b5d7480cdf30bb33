"""Testing the machine itself for the shortages that make sound code fail."""

import os
import shutil
import tempfile
import threading
from pathlib import Path

from arena.sandbox.limits import MB


def temporary_folder() -> str:
    return os.environ.get("TMPDIR") or tempfile.gettempdir()


def is_disk_full(folder: str | Path) -> bool:
    return not has_room(folder, MB)


def has_room(folder: str | Path, size: int, files: int = 1) -> bool:
    """Say whether the folder's disk can take this many more bytes and files.

    It writes only a little, since filling the disk as a test would fail the other players.
    """
    try:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            if probe.write(bytes(MB)) < MB:  # The file system's totals do not show a quota.
                return False
    except OSError:
        return False
    if not hasattr(os, "statvfs"):
        return shutil.disk_usage(folder).free >= size
    disk = os.statvfs(folder)
    # A file system with no fixed number of blocks or of files reports a total of zero.
    has_space = not disk.f_blocks or disk.f_bavail * disk.f_frsize >= size
    return has_space and (not disk.f_files or disk.f_favail >= files)


def can_start_thread() -> bool:
    try:
        threading.Thread().start()
    except RuntimeError:
        return False
    return True
