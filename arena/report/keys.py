"""Reading key presses from a terminal."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

_KEY = re.compile(r"\x1b[\[O][\d;]*.|.", re.DOTALL)
_UNFINISHED = re.compile(rb"\x1b([\[O][\d;]*)?\Z")
_ESCAPE_SECONDS = 0.3  # If nothing follows within this time, it was the Escape key itself.


@contextmanager
def key_presses() -> Iterator[Callable[[], list[str]]]:
    """Yield a function that waits for keys. A held key arrives several at a time."""
    if sys.platform == "win32":
        yield lambda: _KEY.findall(click.getchar())
        return
    import select
    import termios
    import tty

    # Not `click.getchar`: it reads 32 bytes and discards the rest, even within a key's sequence.
    def read_keys() -> list[str]:
        typed = os.read(terminal, 4096) or b"\x04"
        while _UNFINISHED.search(typed) and select.select([terminal], [], [], _ESCAPE_SECONDS)[0]:
            typed += os.read(terminal, 4096) or b"\x04"
        return _KEY.findall(typed.decode(errors="replace"))

    terminal = sys.stdin.fileno()
    settings = termios.tcgetattr(terminal)
    try:
        tty.setcbreak(terminal, termios.TCSANOW)
        yield read_keys
    finally:
        termios.tcsetattr(terminal, termios.TCSAFLUSH, settings)
