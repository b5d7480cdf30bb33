"""Running a command in the test's own process, which saves most of a second of imports."""

import os
import signal
import tempfile
from contextlib import ExitStack

from click.testing import CliRunner

from arena.cli import program


def invoke(*arguments, status=0, input=None):
    """Like `driving.cli`, for a test of what a command says and writes.

    Use `cli` for signals, pipes, the environment, `--debug`, what a new process must load, and
    to show that nothing else is printed.
    """
    with ExitStack() as stack:
        # A command takes these over for good, and later tests' processes would inherit SIG_IGN.
        for number in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, number, signal.getsignal(number))
        # Workers write to the descriptor, which Click does not capture.
        from_workers, standard_error = stack.enter_context(tempfile.TemporaryFile()), os.dup(2)
        stack.callback(os.close, standard_error)
        stack.callback(os.dup2, standard_error, 2)
        os.dup2(from_workers.fileno(), 2)
        done = CliRunner().invoke(
            program, [*map(str, arguments)], input, catch_exceptions=False, prog_name="arena"
        )
        from_workers.seek(0)
        errors = done.stderr + from_workers.read().decode(errors="replace")
    assert done.exit_code == status, done.stdout + errors
    assert "Traceback" not in errors, errors
    return done
