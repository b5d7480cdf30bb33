
class Bot():
    def choose_move(self, view, rng):
        1 / 0
        return rng.choice(view.legal_moves)
