"""The errors that are shown to users as one message, without a traceback."""


class ArenaError(Exception):
    """The job could not be done. The message names the place, the cause and the cure."""

    exit_status = 1


class InputError(ArenaError, ValueError):
    """A mistake in a command, an argument or a tournament file."""

    exit_status = 2
