import time

while time.process_time() < 0.8:
    pass


class Bot:
    def choose_move(self, view):
        return view.legal_moves[0]
