"""How a command ends: one message and an exit status, never a traceback."""

import os
import signal
import sys
from typing import Any, NoReturn

import click

from arena.errors import ArenaError


class Program(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        signals: list[int] = []

        def interrupt(number: int, _: object) -> None:
            signals.append(number)
            if sys.exc_info()[0] is None:  # A second signal must not interrupt the clean-up.
                raise KeyboardInterrupt

        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, interrupt)
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
        except (click.ClickException, click.exceptions.Exit):
            raise
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # As for `| head`.
            _exit(0)
        except (KeyboardInterrupt, click.Abort) as stop:
            _exit(130, f"Stopped. {stop}".strip())
        except Exception as error:
            if signals:  # An interrupted import can surface as any error.
                _exit(130, "Stopped.")
            if isinstance(error, ArenaError):
                _exit(error.exit_status, str(error))
            if isinstance(error, OSError):
                _exit(1, f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
            raise
        return result


def _exit(status: int, message: str = "") -> NoReturn:
    from arena.text import printable

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    if message:
        click.echo(printable(message), err=True)
    sys.exit(status)
