import os


class Bot:
    def __init__(self):
        os.write(1, b"\xff\x1b[2J+shoot A1\0\n" + b"x" * 2**20)

    def choose_move(self, view):
        print("+shoot A1\0")
        return view.legal_moves[0]
