"""Closing a folder to the machine's other users, whatever the umask."""

import os
from pathlib import Path

from arena.errors import ArenaError

PRIVATE_FOLDER, PRIVATE_FILE = 0o700, 0o600


def make_private(folder: Path) -> Path:
    """Make the folder, or close the one that is there. Its parents follow the umask."""
    folder.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
    if os.name == "posix" and (status := folder.stat()).st_mode & 0o077:
        try:
            folder.chmod(PRIVATE_FOLDER)
        except PermissionError:
            if status.st_uid != os.getuid():  # Otherwise its file system keeps no modes.
                raise ArenaError(
                    f"{folder} belongs to another user, so it cannot be closed to others. Name a "
                    "new folder inside it."
                ) from None
    return folder
