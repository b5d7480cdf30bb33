"""Running a command as an ordinary user, which only root can do."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from driving import ROOT, require


def require_root():
    require(os.geteuid() != 0 and "only root can act as other users")


def as_user(user, command, **options):
    """All such users share a group and have the usual umask."""
    become = ["setpriv", f"--reuid={user}", "--regid=100", "--clear-groups"]
    with tempfile.TemporaryDirectory() as stash:
        script = " && ".join([*_showing_the_installation(stash), 'exec "$@"'])
        in_own_mounts = ["unshare", "--mount", "sh", "-c", script, "sh"]
        return subprocess.run(
            [*in_own_mounts, *become, *map(str, command)], capture_output=True, text=True, **options
        )


def _showing_the_installation(stash):
    """Python or the project may lie in root's home. An empty folder with only those stands in."""
    needed = sorted({Path(path).resolve() for path in (sys.base_prefix, sys.prefix, ROOT)})
    closed = {p for path in needed for p in path.parents if not p.stat().st_mode & 0o001}
    hidden = {
        f"{stash}/{n}": str(path) for n, path in enumerate(needed) if closed & {*path.parents}
    }
    steps = []
    for place, path in hidden.items():
        steps += ["mkdir", place], ["mount", "--bind", path, place]
    for folder in closed:
        if not closed & {*folder.parents}:
            steps.append(["mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", str(folder)])
    for place, path in hidden.items():
        steps += ["mkdir", "-p", path], ["mount", "--bind", place, path]
    return ["umask 022", *map(shlex.join, steps)]
