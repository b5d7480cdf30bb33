"""The errors that are shown to users as one message, without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class ArenaError(Exception):
    """The job could not be done. The message names the place, the cause and the fix."""

    exit_status = 1


class InputError(ArenaError, ValueError):
    """A mistake in a command, an argument or a tournament file."""

    exit_status = 2


@contextmanager
def error_prefix(place: str) -> Iterator[None]:
    """Put `place` before the message of any `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}" if place else str(error)) from None
