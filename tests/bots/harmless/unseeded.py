import random


class Bot:
    def choose_move(self, view):
        return random.Random().choice(view.legal_moves)
