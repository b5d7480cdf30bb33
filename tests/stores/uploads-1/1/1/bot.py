
class Bot():
    def choose_move(self, view, rng):
        pass
        return rng.choice(view.legal_moves)
