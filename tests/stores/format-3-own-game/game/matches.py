from arena.game import SimpleGame


class Matches(SimpleGame):
    """Take one, two or three matches from a heap. Whoever takes the last one wins."""

    perfect_information = True

    def __init__(self, rng):
        self.left = rng.randint(10, 20)

    def legal_moves(self):
        return [take for take in (1, 2, 3) if take <= self.left]

    def play(self, move):
        self.left -= move
        self.to_move = 1 - self.to_move

    def scores(self):
        return (0, 0) if self.left else (self.to_move, 1 - self.to_move)
