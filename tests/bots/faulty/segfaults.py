import ctypes


class Bot:
    def choose_move(self, view):
        ctypes.string_at(0)
