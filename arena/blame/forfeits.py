"""Deciding whether a failure in a seat is the player's fault."""

import os
import tempfile
from collections.abc import Callable
from math import inf

from arena.blame import game as game_checks
from arena.blame import machine
from arena.errors import ArenaError
from arena.game import Game, Termination
from arena.referee.conditions import Conditions
from arena.referee.loop import Fault
from arena.referee.seat import Cause, Forfeit
from arena.sandbox.limits import DESCRIPTORS, MB, SCRATCH_MB, inherited, reservable_bytes
from arena.text import one_line


def confirm_fault(name: str, fault: Fault, game: Game, conditions: Conditions) -> None:
    """Return if a fault in a game is the player's. Call it within `game_errors`."""
    if not fault.in_game_over:  # Otherwise the result stands, whatever the machine did.
        _rule_out_machine(name, fault.forfeit, conditions)
    if fault.forfeit.termination in (Termination.ERROR, Termination.ILLEGAL_MOVE):
        game_checks.repeat_observation(game, fault, marshaled=conditions.isolation != "none")


def confirm_load_failure(
    name: str, forfeit: Forfeit, conditions: Conditions, try_empty_strategy: Callable[[], None]
) -> None:
    """Return if it is the player's fault that it cannot start: an empty strategy can."""
    _rule_out_machine(name, forfeit, conditions)
    try:
        try_empty_strategy()
    except Forfeit as failure:
        raise ArenaError(
            f"No strategy can start in the game {conditions.game} with isolation "
            f'"{conditions.isolation}", so nobody is excluded. Even an empty one '
            f"{one_line(failure.reason)}"
        ) from None


def confirm_code(name: str, changed_path: str | None) -> None:
    """Return if the games were played by the code that was hashed."""
    if changed_path:
        raise ArenaError(
            f"{changed_path} was changed or removed during the run, and {name} needs it as it "
            "was. No game since then is stored. To go on with changed code, use --reuse."
        )


def _rule_out_machine(name: str, forfeit: Forfeit, conditions: Conditions) -> None:
    if trouble := _machine_trouble(forfeit.cause, conditions.limits.memory_mb):
        raise ArenaError(
            f"{name} {one_line(forfeit.reason)}, but that is not counted as its fault: {trouble}."
        )


def _machine_trouble(cause: Cause | None, memory_mb: int) -> str | None:
    if cause is Cause.KILLED:
        if (seconds := inherited("RLIMIT_CPU")) < inf:
            return f"the system did it, perhaps as `ulimit -t` allows only {seconds:,.0f} s"
        return (
            "the signal came from outside, as it does when the machine runs out of memory. "
            "If so, use fewer --workers"
        )
    if trouble := _low_ulimit(cause, memory_mb):
        return trouble
    if cause is Cause.NO_THREAD and not machine.can_start_thread():
        return "the machine can start no more threads. Raise `ulimit -u`, or use fewer --workers"
    # A full disk can also show as any other exception, as a crash or as an illegal move.
    is_short = machine.is_disk_low if cause is Cause.NO_DISK_SPACE else machine.is_disk_full
    if is_short(os.environ.get("TMPDIR") or tempfile.gettempdir()):
        return "the temporary disk is full or nearly so. Free some space, or set TMPDIR"
    return None


def _low_ulimit(cause: Cause | None, memory_mb: int) -> str | None:
    """Name an inherited limit that is below Arena's own, on what the player ran out of.

    A child raises the soft limits of the kinds that it sets, so for those the hard limit counts.
    """
    if cause is Cause.NO_DESCRIPTOR and inherited("RLIMIT_NOFILE", hard=True) < DESCRIPTORS:
        return f"`ulimit -n` is below the {DESCRIPTORS} open files that a player may have"
    if cause is Cause.NO_DISK_SPACE and inherited("RLIMIT_FSIZE", hard=True) < SCRATCH_MB * MB:
        return f"`ulimit -f` is below the {SCRATCH_MB} MB that a player may write"
    if cause in (Cause.NO_MEMORY, Cause.NO_THREAD):
        needed = reservable_bytes(memory_mb)
        if min(inherited("RLIMIT_AS"), inherited("RLIMIT_DATA", hard=True)) < needed:
            return f"`ulimit -v` or `-d` is below the {needed // MB:,} MB that memory_mb needs"
    return None
