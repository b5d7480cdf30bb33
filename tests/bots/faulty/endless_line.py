import contextlib
import os


class Bot:
    def choose_move(self, view):
        while True:
            for descriptor in range(64):
                with contextlib.suppress(OSError):
                    os.write(descriptor, b"+" * 4096)
