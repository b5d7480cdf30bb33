"""Running uv and git, with the organizer's settings for the package index."""

import os
import subprocess
import sys
from pathlib import Path

from uv import find_uv_bin

from arena.blame.installs import ToolFailure

_TIMEOUT_SECONDS = 600
_PIP_TO_UV = {"PIP_INDEX_URL": "UV_DEFAULT_INDEX", "PIP_EXTRA_INDEX_URL": "UV_EXTRA_INDEX_URL"}
_NOT_INTERACTIVE = {"GIT_TERMINAL_PROMPT": "0", "NO_COLOR": "1"}


def uv(home: Path, folder: Path, *arguments: str | Path, **variables: str) -> None:
    """Run uv in `folder`, with any `uv.toml` in `home`. It raises `ToolFailure`."""
    options: list[str | Path] = ["--python", sys.executable]
    if os.environ.get("PIP_NO_INDEX", "").lower() in ("1", "true", "yes", "on"):
        options.append("--no-index")
    settings = {new: os.environ[old] for old, new in _PIP_TO_UV.items() if old in os.environ}
    if links := _find_links():
        settings["UV_FIND_LINKS"] = ",".join(links)
    if (home / "uv.toml").is_file():
        settings["UV_CONFIG_FILE"] = str(home / "uv.toml")
    _run(folder, [find_uv_bin(), *arguments, *options], settings | variables)


def git(folder: Path, *arguments: str | Path) -> None:
    _run(folder, ["git", *arguments], {"LC_ALL": "C"})


def _find_links() -> list[str]:
    """Return the places in `PIP_FIND_LINKS`. As pip does, leave out a folder that is missing."""
    links = os.environ.get("PIP_FIND_LINKS", "").split()
    places = (link if "://" in link else Path(link).expanduser().absolute() for link in links)
    return [str(place) for place in places if isinstance(place, str) or place.exists()]


def _run(folder: Path, command: list[str | Path], defaults: dict[str, str]) -> None:
    program = Path(command[0]).stem
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env={**defaults, **os.environ, **_NOT_INTERACTIVE},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        reason = f"{program} did not finish within {_TIMEOUT_SECONDS} seconds"
        raise ToolFailure(program, None, reason) from None
    if done.returncode:
        raise ToolFailure(program, done.returncode, done.stderr.decode(errors="replace"))
