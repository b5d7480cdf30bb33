"""Deciding whether a failure of uv or git is the submission's fault."""

import errno
import os
import re
import shutil
import signal
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.blame import machine
from arena.errors import ArenaError
from arena.text import describe_error, one_line

# uv quotes a submission's own text, so these match only where uv itself speaks: at its start.
# When the index refuses a package or garbles it, uv calls that "No solution" too.
_INDEX_FAILED = re.compile(
    r".{0,12}(Failed to (fetch|download)|No solution found.*(hint: An index|the network was "
    r"disabled|invalid package format))"
)
_BUILD_SCRIPT_FAILED = re.compile(r"The build backend returned an error")
_KILLED = re.compile(r"failed \(signal: (9|15|24)\b")
_UNREACHABLE = re.compile(
    r"Failed to (fetch|download|connect)|Could not resolve (host|proxy)|unable to (access|connect)"
    r"|Connection (refused|reset|timed out)|Network is unreachable|early EOF|hint: An index"
    r"|the network was disabled"
)
_NO_SUCH_ADDRESS = re.compile(r"\(404 Not Found\)|returned error: 40[134]")
_NO_SPACE = re.compile(r"No space left on device|Disk quota exceeded")
_MACHINE_ERRORS = (
    *(errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EIO, errno.EACCES),
    *(errno.EMFILE, errno.ENFILE, errno.ENOMEM),
)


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
    install: Callable[..., None],
    install_empty_wheel: Callable[[], None],
) -> None:
    """Return if the wheel is wrong, or needs what is wrong or not on the index.

    `install` tries the wheel again, with any further options for uv.
    """
    _rule_out_machine(name, failure, folder, install_empty_wheel)
    if failure.status is None:  # None of its code has run, so none can have hung.
        raise not_its_fault(name, failure)
    is_index_failure = bool(_INDEX_FAILED.match(failure.output))
    try:  # A wheel that is wrong fails again, and if the index failed, also without the index.
        install(*["--no-deps"] * is_index_failure)
    except ToolFailure as again:
        _rule_out_machine(name, again, folder, None)
        if is_index_failure or not _INDEX_FAILED.match(again.output):
            return
    raise not_its_fault(name, failure)


def confirm_build_failure(
    name: str, failure: ToolFailure, folder: Path, install_empty_wheel: Callable[[], None] | None
) -> None:
    """Return if cloning or building failed because of the submission, as is to be presumed."""
    _rule_out_machine(name, failure, folder, install_empty_wheel)
    output = failure.output
    if _BUILD_SCRIPT_FAILED.search(output):
        if _KILLED.search(output):
            raise not_its_fault(name, failure)
    elif _UNREACHABLE.search(output) and not _NO_SUCH_ADDRESS.search(output):
        raise not_its_fault(name, failure)


def confirm_read_failure(name: str, error: Exception) -> None:
    """Return if reading or unpacking a submission failed because of its contents."""
    if isinstance(error, shutil.Error):  # `copytree` collects its errors as text.
        is_machines = bool(_NO_SPACE.search(str(error)))
    else:
        is_machines = isinstance(error, OSError) and error.errno in _MACHINE_ERRORS
    if is_machines:
        raise not_its_fault(name, describe_error(error)) from None


def _rule_out_machine(
    name: str, failure: ToolFailure, folder: Path, install_empty_wheel: Callable[[], None] | None
) -> None:
    if (failure.status or 0) < 0:
        raise not_its_fault(name, failure)
    if _NO_SPACE.search(failure.output):
        used = [folder, Path(tempfile.gettempdir()), Path(os.environ.get("UV_CACHE_DIR", folder))]
        if any(machine.is_disk_low(place) for place in used if place.is_dir()):
            raise not_its_fault(name, failure)
    if machine.is_disk_full(folder):
        raise not_its_fault(name, f"the disk of {folder} is full")
    try:
        if install_empty_wheel:
            install_empty_wheel()
    except ToolFailure as control:  # uv is not set up to install anything.
        raise not_its_fault(name, control) from None


@contextmanager
def machine_errors(name: str) -> Iterator[None]:
    """Stop the run at an `OSError`, without blaming the submission."""
    try:
        yield
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        raise not_its_fault(name, f"{place}{error.strerror or error}") from None


def not_its_fault(name: str, cause: object) -> ArenaError:
    return ArenaError(
        f"{one_line(name)} cannot be installed now: {str(cause).rstrip('.')}.\n"
        "That is trouble with this machine, its settings or the network, so nobody is excluded. "
        "Run the same command again when it is over, or leave this submission out."
    )
