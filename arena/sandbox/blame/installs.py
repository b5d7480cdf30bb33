"""Deciding whether a failure of uv or git is the submission's fault.

Their messages change from version to version, and quote what a submission wrote. So each verdict
comes from an experiment's exit status. The only text that counts is an HTTP refusal's.
"""

import errno
import signal
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from typing import Protocol

from arena.errors import ArenaError, CannotRunHere
from arena.sandbox.blame import machine
from arena.sandbox.limits import MB
from arena.text import describe_error, listed, one_line

_ON_EVERY_INDEX = ("packaging", "pip", "setuptools", "numpy")
_WORKING_ROOM = 16 * MB
_REFUSALS = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
_ASK_SECONDS = 30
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

    @property
    def is_unsolvable(self) -> bool:
        """uv exits with 1 if it has found no solution, and with 2 if it could not look."""
        return self.status == 1


class Experiments(Protocol):
    """Each runs uv with the organizer's settings, and returns its failure, if it fails."""

    folder: Path

    def install_empty_wheel(self) -> ToolFailure | None: ...

    def has_index(self) -> bool: ...

    def download(self, package: str) -> ToolFailure | None:
        """Get it from the index, and not from a cache or a folder of wheels."""

    def look_up(self, requirements: Sequence[str]) -> ToolFailure | None:
        """Find a wheel for each, without opening it."""

    def resolve(self, requirements: Sequence[str]) -> ToolFailure | None: ...

    def install(self, requirements: Sequence[str]) -> ToolFailure | None: ...


def rule_out_machine_and_index(name: str, failure: ToolFailure, uv: Experiments) -> None:
    """Raise for trouble that would fail any submission."""
    rule_out_machine(name, failure, uv.folder)
    if control := uv.install_empty_wheel():
        raise not_its_fault(name, control)
    if not uv.has_index():
        return
    for package in _ON_EVERY_INDEX:
        if not (control := uv.download(package)):
            return
        if not control.is_unsolvable:
            raise not_its_fault(name, f"the package index does not work: {control}")
    raise not_its_fault(
        name,
        f"the package index gives none of {listed(_ON_EVERY_INDEX)}, so check its address, or add "
        f"one of them to it. uv said: {failure}",
    )


def raise_unless_players_install_fault(
    failure: ToolFailure, requirements: Sequence[str], uv: Experiments
) -> None:
    """Return if they ask for what the index lacks, or for what cannot be combined."""
    if failure.status is None:  # None of its code has run, so none can have hung.
        raise CannotRunHere(f"its installation takes too long: {failure}")
    if trouble := _dependency_trouble(requirements, uv):
        raise CannotRunHere(f"a package that it needs cannot be installed: {trouble}")


def _dependency_trouble(requirements: Sequence[str], uv: Experiments) -> ToolFailure | None:
    """Find a package that the index has, but refuses, damages, or cannot give what it needs."""
    if failure := uv.look_up(requirements):
        # uv exits alike for a package that is missing and one that is refused.
        is_refused = any(f"{status} {status.phrase}" in failure.output for status in _REFUSALS)
        return failure if is_refused or not failure.is_unsolvable else None
    if not uv.resolve(requirements):
        return uv.install(requirements)
    return next(filter(None, (uv.resolve([each]) for each in requirements)), None)


def raise_unless_players_clone_fault(address: str, failure: ToolFailure, folder: Path) -> None:
    """Return if the repository does not exist, or is closed to the organizer."""
    rule_out_machine(address, failure, folder)
    if address.startswith("file:"):
        return
    if address.startswith(("http:", "https:")):
        # Imported here, so that no worker waits for them at its start.
        import urllib.error
        import urllib.request

        try:  # This is git's own first request.
            query = f"{address.rstrip('/')}/info/refs?service=git-upload-pack"
            urllib.request.urlopen(query, timeout=_ASK_SECONDS).close()
        except urllib.error.HTTPError as answer:
            answer.close()
            if answer.code in (*_REFUSALS, HTTPStatus.NOT_FOUND):
                return
        except (OSError, ValueError):
            pass
    raise not_its_fault(address, failure)


def raise_unless_players_read_fault(name: str, error: Exception) -> None:
    """Return if reading or unpacking a submission failed because of its contents."""
    is_machines = isinstance(error, OSError) and error.errno in _MACHINE_ERRORS
    if is_machines or machine.is_disk_full(machine.temporary_folder()):
        raise not_its_fault(name, describe_error(error)) from None


def rule_out_machine(name: str, failure: ToolFailure, folder: Path) -> None:
    """Raise if the tool was ended by a signal, or had no room on the disk."""
    if (failure.status or 0) < 0:
        raise not_its_fault(name, failure)
    for place in (folder, tempfile.gettempdir()):
        if not machine.has_room(place, _WORKING_ROOM):
            raise not_its_fault(name, f"the disk of {place} is full or nearly so: {failure}")


@contextmanager
def machine_errors(name: str) -> Iterator[None]:
    """Stop the run at an `OSError`, without blaming the submission."""
    try:
        yield
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        cause = f"{place}{error.strerror or error}"
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            cause += ". Arena's cache needs room, and XDG_CACHE_HOME moves it"
        raise not_its_fault(name, cause) from None


def not_its_fault(name: str, cause: object) -> ArenaError:
    return ArenaError(
        f"{one_line(name)} cannot be installed now: {str(cause).rstrip('.')}.\n"
        "That is trouble with this machine, its settings or the network, so nobody is excluded. "
        "Run the same command again when it is over, or leave this submission out."
    )
