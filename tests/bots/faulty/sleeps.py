import time


class Bot:
    def choose_move(self, view):
        time.sleep(3600)
