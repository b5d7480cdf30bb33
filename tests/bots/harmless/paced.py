import time
from pathlib import Path


class Bot:
    """Waits before every move, until the test no longer needs that and makes the file `hurry`."""

    def __init__(self, idle=0.0):
        self.idle = idle

    def choose_move(self, view, rng):
        if not Path("hurry").exists():
            time.sleep(self.idle)
        return rng.choice(view.legal_moves)
