"""A second game, unlike Frog Finder: seat 1 starts, turns repeat, chance comes in mid-game, and
scores are fractions. Each roll stays secret from the other seat until it is banked."""

import arena
from arena.game import Game, IllegalMove, Picture, State, Termination


class Pig(Game):
    def __init__(self, turns=4, bug=""):
        self.turns, self.bug = turns, bug
        self.observer = "pig:BrokenObserver" if bug == "observer" else Game.observer

    @property
    def rules(self):
        return {"turns": self.turns, "bug": self.bug}

    def with_rules(self, rules):
        return Pig(**rules)

    def start(self, rng):
        return PigState(self, lambda: rng.randint(1, 4))

    def restore(self, setup):
        return PigState(self, iter(setup).__next__)


class PigState(State):
    to_move = 1
    scores = (0, 0)
    setup = ()

    def __init__(self, game, roll):
        self.game, self.roll, self.setup = game, roll, []
        self.turns_left, self.pot, self.last = game.turns, 0, ""

    @property
    def termination(self):
        return None if self.turns_left else Termination.FINISHED

    def news_for(self, seat):
        mine = seat == self.to_move and self.turns_left
        return {"legal_moves": ["roll", "-bank"] if mine else [], "pot": self.pot if mine else None}

    def apply(self, move):
        if move not in ("roll", "-bank"):
            raise IllegalMove(f"{move} is neither roll nor -bank")
        if self.game.bug == "apply" and len(self.setup) > 3:
            raise ZeroDivisionError("a bug in the game")
        self.last = move
        if move == "roll":
            self.setup.append(self.roll())
            self.pot += self.setup[-1] / 4
            if self.setup[-1] > 1:
                return move
        else:
            self.scores = tuple(
                s + self.pot * (i == self.to_move) for i, s in enumerate(self.scores)
            )
        self.to_move, self.pot, self.turns_left = 1 - self.to_move, 0, self.turns_left - 1
        return move

    def picture(self, seat):
        return Picture(self.last, f"pot: {self.pot if seat in (None, self.to_move) else '?'}")


class BrokenObserver:
    def observe(self, news):
        raise KeyError("a bug in the observer")


@arena.hookimpl
def arena_game_names():
    return ["pig"]


@arena.hookimpl
def arena_game(name):
    return Pig() if name == "pig" else None
