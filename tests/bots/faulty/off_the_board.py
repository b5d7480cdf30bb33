from arena.frogfinder import shoot


class Bot:
    def choose_move(self, view):
        return shoot((-1, 40))
