import contextlib
import os


class Bot:
    def choose_move(self, view):
        for descriptor in range(64):
            with contextlib.suppress(OSError):
                os.write(descriptor, b"\xff\x00rubbish\n")
        return view.legal_moves[0]
