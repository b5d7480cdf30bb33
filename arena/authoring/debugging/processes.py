"""The process of `arena replay --debug`: on the user's terminal, or kept away from it."""

import codecs
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Thread
from typing import IO, Any, TextIO

from arena.sandbox import interpreter, scratch
from arena.sandbox.host.debugger import WANTS_INPUT
from arena.text import printable

_READ_BYTES = 2**16


@contextmanager
def unconfined(command: Sequence[str], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    """Start a process with the user's terminal and environment, and kill it at the end."""
    environment = {**os.environ, **interpreter.DETERMINISTIC_ENV}
    with subprocess.Popen(command, env=environment, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def confined(command: Sequence[str], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    """Start a process that will confine itself, and kill it at the end.

    It has only pipes. With the terminal, it could read what is typed, or send an escape sequence
    that the terminal answers as if by typing. With a redirected stream, it could empty that file.
    """
    is_one_stream = os.path.sameopenfile(1, 2)  # Then a single pipe keeps the order.
    folder = tempfile.mkdtemp(prefix="strategy-")
    try:
        process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if is_one_stream else subprocess.PIPE,
            bufsize=0,
            env=interpreter.environment(folder),
            start_new_session=True,
            **options,
        )
        keyboard = Thread(target=_pass_input, args=(process.stdin,), daemon=True)
        relays = [Thread(target=_show, args=(process.stdout, sys.stdout, keyboard))]
        if process.stderr:
            relays.append(Thread(target=_show, args=(process.stderr, sys.stderr, None)))
        try:
            for relay in relays:
                relay.start()
            yield process
        finally:
            process.kill()
            process.wait()
            for relay in relays:
                relay.join()
            if process.stdin and not keyboard.ident:
                process.stdin.close()
    finally:
        scratch.remove(folder)


def _show(pipe: IO[bytes], stream: TextIO, keyboard: Thread | None) -> None:
    """Relay output. Read stdin only once the process asks, since it may be meant for the shell."""
    decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")
    with pipe, suppress(BrokenPipeError):
        while data := pipe.read(_READ_BYTES):
            if keyboard and not keyboard.ident and WANTS_INPUT in data:
                keyboard.start()
            text = printable(decoder.decode(data.replace(WANTS_INPUT, b"")))
            encoding = stream.encoding or "utf-8"
            stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
            stream.flush()


def _pass_input(pipe: IO[bytes]) -> None:
    with pipe, suppress(OSError):
        while data := os.read(0, _READ_BYTES):
            pipe.write(data)
