import time


class Bot:
    """Uses processor time, or waits, before every move."""

    def __init__(self, busy=0.0, idle=0.0):
        self.busy, self.idle = busy, idle

    def choose_move(self, view, rng):
        time.sleep(self.idle)
        end = time.process_time() + self.busy
        while time.process_time() < end:
            pass
        return rng.choice(view.legal_moves)
