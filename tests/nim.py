"""A game with no chance, whose news is only the last two moves."""

import arena
from arena.game import Game, IllegalMove, Picture, PlainObserver, State, Termination

HEAP = 21


class Nim(Game):
    observer = "nim:Counter"

    def start(self, rng):
        return Heap()

    def restore(self, setup):
        return Heap()


class Heap(State):
    setup, to_move, scores, termination = None, 0, (0, 0), None

    def __init__(self):
        self.taken = []

    def news_for(self, seat):
        return self.taken[-2:] if not self.termination else []

    def apply(self, move):
        if move not in ("1", "2", "3"):
            raise IllegalMove("take 1, 2 or 3")
        self.taken.append(int(move))
        if sum(self.taken) >= HEAP:
            self.scores, self.termination = (1 - self.to_move, self.to_move), Termination.FINISHED
        self.to_move = 1 - self.to_move
        return move

    def picture(self, seat):
        return Picture(text="|" * (HEAP - sum(self.taken)))


class Counter(PlainObserver):
    """It knows the heap only if it is told of every one of its seat's turns."""

    left = HEAP

    def observe(self, news):
        self.left -= sum(news)
        return super().observe({"left": self.left, "legal_moves": [1, 2, 3]})


@arena.hookimpl
def arena_game(name):
    return Nim() if name == "nim" else None
