"""The five classic strategies for the prisoner's dilemma."""

from arena.dilemma import View


class Cooperator:
    """Always cooperates."""

    plays = ("prisoners_dilemma",)

    def choose_move(self, view: View) -> str:
        return "C"


class Defector:
    """Always defects."""

    plays = ("prisoners_dilemma",)

    def choose_move(self, view: View) -> str:
        return "D"


class TitForTat:
    """Cooperates first, and then does what the opponent did last."""

    plays = ("prisoners_dilemma",)

    def choose_move(self, view: View) -> str:
        return view.opponent_moves[-1] if view.opponent_moves else "C"


class Grudger:
    """Cooperates until the opponent has defected once, and never again."""

    plays = ("prisoners_dilemma",)

    def choose_move(self, view: View) -> str:
        return "D" if "D" in view.opponent_moves else "C"


class Pavlov:
    """Cooperates first, repeats its move if the opponent cooperated, and otherwise switches."""

    plays = ("prisoners_dilemma",)

    def choose_move(self, view: View) -> str:
        return "C" if view.my_moves[-1:] == view.opponent_moves[-1:] else "D"
