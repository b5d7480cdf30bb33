"""The shortest Frog Finder strategy."""

from random import Random

from arena.frogfinder import Move, View, shoot


class Scatter:
    """Shoots at random."""

    plays = ("frogfinder",)

    def choose_move(self, view: View, rng: Random) -> Move:
        return shoot(rng.choice(view.open_squares))
