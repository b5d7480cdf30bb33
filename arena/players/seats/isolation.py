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


def choose(wanted: str | None, warn: Callable[[str], None], has_strangers: bool = False) -> str:
    """Return the wanted level, or else the strongest here. Strangers' code never falls back."""
    if wanted:
        if why := why_unavailable(wanted):
            raise ArenaError(f'Isolation "{wanted}" is not available on this machine: {why}.')
        return wanted
    if not (why := why_unavailable("sandbox")):
        return "sandbox"
    fallback = "none" if why_unavailable("process") else "process"
    if has_strangers:
        raise ArenaError(
            f"There is no sandbox on this machine: {why}. Without one, a submission can read the "
            "other submissions, and read and change your files. Use a machine that has one. If you "
            f'trust every author, set isolation = "{fallback}" in [tournament].'
        )
    warn(
        f'There is no sandbox on this machine: {why}. Using isolation "{fallback}", '
        "where a strategy can read and change your files."
    )
    return fallback
