import os

from arena.frogfinder import shoot


class Clumsy:
    """Forfeits about half of its games, in four ways."""

    def choose_move(self, view, rng):
        roll = rng.randrange(40)
        if roll == 0:
            raise ValueError("lost count")
        if roll == 1:
            return shoot(min(view.my_frogs))
        if roll == 2:
            return None
        if roll == 3:
            os._exit(7)
        return shoot(rng.choice(view.open_squares))
