import random

import numpy as np

from arena.frogfinder import shoot


class Bot:
    def choose_move(self, view):
        names = list({str(square) for square in view.open_squares})
        return shoot(names[(random.randrange(99) + np.random.randint(99)) % len(names)])
