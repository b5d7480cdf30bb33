"""A strategy's temporary folder, whose contents are untrusted."""

import os
from contextlib import suppress
from pathlib import Path


def folder_bytes(folder: str, enough: int) -> int:
    """Return the bytes that a folder's contents take, or stop counting beyond `enough`."""
    total, folders = 0, [folder]
    while folders:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    # Even an empty file costs disk space, and time to count.
                    total += max(entry.stat(follow_symlinks=False).st_size, 64_000)
                    if total > enough:
                        return total
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        except FileNotFoundError:
            continue
        except OSError:  # A folder that was made so that it cannot be measured.
            return enough + 1
    return total


def remove(top: str) -> None:
    """Remove a folder, and never raise.

    `shutil.rmtree` fails on one that is nested too deeply, so each subfolder is first moved up.
    """
    folders = [Path(top)]
    while folders:
        folder = folders.pop()
        with suppress(OSError):
            for path in list(folder.iterdir()):
                if path.is_symlink() or not path.is_dir():
                    path.unlink()
                else:
                    path.chmod(0o700)
                    folders.append(path.rename(Path(top, os.urandom(8).hex())))
            folder.rmdir()
    with suppress(OSError):
        Path(top).rmdir()
