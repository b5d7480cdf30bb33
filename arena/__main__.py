"""The `arena` program."""

import os
import signal
import sys


def main() -> None:
    # Until a command takes over, Ctrl-C has nothing to save, and must not print a traceback.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(130))
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")
    from arena.cli import program

    program(prog_name="arena")


if __name__ == "__main__":
    main()
