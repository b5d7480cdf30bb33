import threading
import time


def swell():
    hoard = b"x" * 100 * 2**20
    time.sleep(0.3)
    del hoard


class Bot:
    def choose_move(self, view):
        threading.Timer(0.1, swell).start()
        return view.legal_moves[0]
