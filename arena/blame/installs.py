"""Deciding whether a failure of uv or git is the submission's fault."""

import re
import signal
from collections.abc import Callable
from pathlib import Path

from arena.blame import machine
from arena.errors import ArenaError
from arena.text import one_line

# uv calls a package missing when the index refused it, and says so only in a hint.
_INDEX_REFUSED = re.compile(r"hint: (An index|Packages were unavailable because the network)")
_UNREACHABLE = re.compile(
    r"Failed to (fetch|download|connect)|Could not resolve (host|proxy)|unable to (access|connect)"
    r"(?!.* error: 40[134])|Connection (refused|reset|timed out)|Network is unreachable|early EOF"
)
_NO_SPACE = re.compile(r"No space left on device|Disk quota exceeded")


class ToolFailure(Exception):
    """A command failed. `status` is `None` if it ran out of time."""

    def __init__(self, program: str, status: int | None, output: str) -> None:
        self.program, self.status, self.output = program, status, " ".join(output.split())

    def __str__(self) -> str:
        if self.status is not None and self.status < 0:
            return f"{self.program} was ended by a signal ({signal.strsignal(-self.status)})"
        reason = one_line(self.output[:5000] + self.output[5000:][-5000:], limit=10_000)
        # The end of a build's output explains the most.
        return f"{reason[:200]} ... {reason[-500:]}" if len(reason) > 700 else reason


def confirm_install_failure(
    name: str,
    failure: ToolFailure,
    folder: Path,
    install_alone: Callable[[], None],
    install_empty_wheel: Callable[[], None],
) -> None:
    """Return if the wheel is wrong: it fails by itself, or needs what the index does not have.

    None of its code has run, so any other failure is the index's or the machine's.
    """
    _rule_out_machine(name, failure, folder, install_empty_wheel)
    if failure.status is None:
        raise not_its_fault(name, failure)
    if "No solution found" in failure.output[:50]:
        return
    try:
        install_alone()
    except ToolFailure as alone:
        _rule_out_machine(name, alone, folder, None)
        return
    raise not_its_fault(name, failure)


def confirm_build_failure(
    name: str, failure: ToolFailure, folder: Path, install_empty_wheel: Callable[[], None] | None
) -> None:
    """Return if cloning or building failed because of the submission, as is to be presumed."""
    _rule_out_machine(name, failure, folder, install_empty_wheel)
    if _UNREACHABLE.search(failure.output):
        raise not_its_fault(name, failure)


def confirm_read_failure(name: str, error: Exception) -> None:
    """Return if reading or unpacking a submission failed because of its contents."""
    if isinstance(error, OSError):
        is_machines = error.errno in machine.ERRORS or isinstance(error, PermissionError)
        if is_machines or _NO_SPACE.search(str(error)):
            raise not_its_fault(name, error.strerror or one_line(str(error))) from None


def _rule_out_machine(
    name: str, failure: ToolFailure, folder: Path, install_empty_wheel: Callable[[], None] | None
) -> None:
    numbers = {int(number) for number in re.findall(r"\(os error (\d{1,3})\)", failure.output)}
    if (
        (failure.status or 0) < 0
        or numbers & machine.ERRORS
        or _NO_SPACE.search(failure.output)
        or _INDEX_REFUSED.search(failure.output)
    ):
        raise not_its_fault(name, failure)
    if machine.is_disk_full(folder):
        raise not_its_fault(name, f"the disk of {folder} is full")
    try:
        if install_empty_wheel:
            install_empty_wheel()
    except ToolFailure as control:  # uv is not set up to install anything.
        raise not_its_fault(name, control) from None


def not_its_fault(name: str, cause: object) -> ArenaError:
    return ArenaError(
        f"{one_line(name)} cannot be installed now: {str(cause).rstrip('.')}.\n"
        "That is trouble with this machine, its settings or the network, so nobody is excluded. "
        "Run the same command again when it is over."
    )
