"""The isolation levels that this machine can offer."""

import os
from collections.abc import Callable

from arena.errors import ArenaError
from arena.sandbox import confinement


def why_unavailable(isolation: str) -> str | None:
    """Say why this machine cannot offer that level, or return `None`."""
    if isolation == "sandbox":
        return confinement.why_unavailable()
    return "it needs Linux or macOS" if isolation == "process" and os.name != "posix" else None


def choose(wanted: str | None, warn: Callable[[str], None]) -> str:
    """Return the wanted level, or else the strongest that is available."""
    if wanted:
        if why := why_unavailable(wanted):
            raise ArenaError(f'Isolation "{wanted}" is not available on this machine: {why}.')
        return wanted
    if not (why := why_unavailable("sandbox")):
        return "sandbox"
    fallback = "none" if why_unavailable("process") else "process"
    warn(
        f'There is no sandbox on this machine: {why}. Using isolation "{fallback}", '
        "where a strategy can read and change your files."
    )
    return fallback
