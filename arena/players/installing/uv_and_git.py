"""Running uv and git, with the organizer's settings for the package index.

Each function raises `ToolFailure`.
"""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from uv import find_uv_bin

from arena.players.files.cache import cache_folder
from arena.sandbox.blame.installs import ToolFailure

_TIMEOUT_SECONDS = 600
_PIP_TO_UV = {"PIP_INDEX_URL": "UV_DEFAULT_INDEX", "PIP_EXTRA_INDEX_URL": "UV_EXTRA_INDEX_URL"}
_NOT_INTERACTIVE = {"GIT_TERMINAL_PROMPT": "0", "NO_COLOR": "1"}
# The earliest date of a zip file. With a fixed date, building again gives the same wheel.
_FIXED_DATE = {"SOURCE_DATE_EPOCH": "315532800"}


def pip_install(
    home: Path,
    folder: Path,
    target: Path,
    arguments: Sequence[str],
    find_links: bool = True,
    excluded: str = "",
) -> None:
    """Install wheels into `target`, without running any of their code."""
    # Arena supplies itself. A package of that name on an index could be anyone's.
    (folder / "excludes.txt").write_text(f"frog-arena\n{excluded}\n")
    options = "--quiet", "--target", str(target), "--no-build", "--excludes", "excludes.txt"
    # Copies, because links into uv's cache would be shared between submissions.
    command = ["pip", "install", *options, "--link-mode", "copy", *arguments]
    _uv(home, folder, command, {}, find_links)


def build_wheel(home: Path, folder: Path, project: Path, target: Path) -> None:
    _uv(home, folder, ["build", "--wheel", "--out-dir", str(target), str(project)], _FIXED_DATE)


def git(folder: Path, *arguments: str | Path) -> None:
    _run(folder, ["git", *arguments], dict(os.environ))


def _uv(
    home: Path, folder: Path, arguments: list[str], more: dict[str, str], find_links: bool = True
) -> None:
    """Run uv in `folder`, with any `uv.toml` in `home`."""
    options = ["--python", sys.executable]
    if os.environ.get("PIP_NO_INDEX", "").lower() in ("1", "true", "yes", "on"):
        options.append("--no-index")
    settings = {new: os.environ[old] for old, new in _PIP_TO_UV.items() if old in os.environ}
    # uv keeps every submitted wheel in its cache, and its usual one is open to other users.
    settings["UV_CACHE_DIR"] = str(cache_folder("uv"))
    if links := _find_links():
        settings["UV_FIND_LINKS"] = ",".join(links)
    if (home / "uv.toml").is_file():
        settings["UV_CONFIG_FILE"] = str(home / "uv.toml")
    settings |= more | os.environ
    if not find_links:
        settings.pop("UV_FIND_LINKS", None)
    _run(folder, [find_uv_bin(), *arguments, *options], settings)


def _find_links() -> list[str]:
    """Return the places in `PIP_FIND_LINKS`. As pip does, leave out a folder that is missing."""
    links = map(os.path.expanduser, os.environ.get("PIP_FIND_LINKS", "").split())
    places = (link if "://" in link else Path(link).absolute() for link in links)
    return [str(place) for place in places if isinstance(place, str) or place.exists()]


def _run(folder: Path, command: list[str | Path], environment: dict[str, str]) -> None:
    program = Path(command[0]).stem
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env=environment | _NOT_INTERACTIVE,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        reason = f"{program} did not finish within {_TIMEOUT_SECONDS} seconds"
        raise ToolFailure(program, None, reason) from None
    if done.returncode:
        raise ToolFailure(program, done.returncode, done.stderr.decode(errors="replace"))
