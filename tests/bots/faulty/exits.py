import os


class Bot:
    def choose_move(self, view):
        os._exit(3)
