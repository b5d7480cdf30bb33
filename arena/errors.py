"""The errors that are shown to users as one message, without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class ArenaError(Exception):
    """The job could not be done. The message names the place, the cause and the fix."""

    exit_status = 1


class InputError(ArenaError, ValueError):
    """A mistake in a command, an argument or a tournament file, or several: one an argument."""

    exit_status = 2

    def __str__(self) -> str:
        return "\n".join(map(str, self.args))


class TooFewPlayers(InputError):
    """The tournament has no games. On a server, that is normal until teams have handed in."""


class GameError(ArenaError):
    """A mistake in a user's game. The message starts with the game's file and line."""


class Outage(ArenaError):
    """A network player keeps failing. The run stops, but first finishes the games under way."""

    player = log = ""
    """Its name, and what it printed and raised in the game that is not stored."""


class CannotPlay(Exception):
    """One player is left out, and the others play. The message is the reason."""

    def __init__(self, reason: str, output: str = "") -> None:
        super().__init__(reason)
        self.output = output
        """What its build printed, for its log."""


class CannotRunHere(CannotPlay):
    """This machine lacks or breaks what one player needs, which is no fault of that player."""


class Mistakes:
    """Collects mistakes, so that a user learns of them all in one pass."""

    def __init__(self) -> None:
        self.found: list[str] = []

    @contextmanager
    def collected(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.found += error.args

    def raise_any(self) -> None:
        if self.found:
            raise InputError(*self.found)


@contextmanager
def error_prefix(place: str) -> Iterator[None]:
    """Put `place` before the message of any `InputError`."""
    try:
        yield
    except InputError as error:
        prefix = f"{place}: " if place else ""
        raise type(error)(*(f"{prefix}{mistake}" for mistake in error.args)) from None
