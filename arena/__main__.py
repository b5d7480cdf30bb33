"""The `arena` program."""

import gc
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
    # Importing pandas and drawing replays make many objects and no garbage, so collect less often.
    gc.set_threshold(50_000)
    from arena.cli import program

    program(prog_name="arena")


if __name__ == "__main__":
    main()
