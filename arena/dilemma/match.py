"""One game in progress."""

from collections.abc import Mapping, Sequence
from math import fsum
from typing import Any

from arena.dilemma.rules import COOPERATE, DEFECT, MOVES, Rules
from arena.game import Cell, IllegalMove, Picture, SimultaneousState, Termination

SEATS = ("first", "second")
_FLIPPED = {COOPERATE: DEFECT, DEFECT: COOPERATE}

_TURNS_SHOWN = 10
_UNPLAYED = Cell(".")
_CHOICES = {
    COOPERATE: Cell("C", "cooperated", fill="light"),
    DEFECT: Cell("D", "defected", fill="black"),
}
_ACCIDENTS = {
    COOPERATE: Cell("c", "cooperated by accident", fill="gold"),
    DEFECT: Cell("d", "defected by accident", fill="gold"),
}


class Match(SimultaneousState):
    """`flips` has, for each seat, the turns in which noise flips its move. Turns count from 1."""

    movers = (0, 1)

    def __init__(self, rules: Rules, flips: Sequence[Sequence[int]]) -> None:
        self._rules = rules
        self._flips = [set(turns) for turns in flips]
        self._played = ["", ""]  # A letter for each turn.
        self._earned: list[list[float]] = [[], []]

    @property
    def _turn(self) -> int:
        """The turn that is about to be played."""
        return len(self._played[0]) + 1

    @property
    def termination(self) -> Termination | None:
        return Termination.FINISHED if self._turn > self._rules.turns else None

    @property
    def scores(self) -> Sequence[float]:
        # With fractions, a plain sum would let the order of the turns break a tie.
        return [fsum(earned) for earned in self._earned]

    @property
    def setup(self) -> Any:
        return [sorted(turns) for turns in self._flips]

    def news_for(self, seat: int) -> Any:
        scores, opponent = self.scores, 1 - seat
        return {
            "rules": dict(vars(self._rules)),
            "my_moves": self._played[seat],
            "opponent_moves": self._played[opponent],
            "my_score": scores[seat],
            "opponent_score": scores[opponent],
        }

    def check_move(self, seat: int, move: str) -> str:
        if move.upper() not in MOVES:
            raise IllegalMove(f"{move[:40]!r} is neither C nor D")
        return move.upper()

    def apply_turn(self, moves: Mapping[int, str]) -> None:
        first, second = self._as_played(0, moves[0]), self._as_played(1, moves[1])
        for seat, (mine, theirs) in enumerate([(first, second), (second, first)]):
            self._played[seat] += mine
            self._earned[seat].append(self._rules.payoffs[mine, theirs])

    def _as_played(self, seat: int, move: str) -> str:
        return _FLIPPED[move] if self._turn in self._flips[seat] else move

    def move_details(self, seat: int, move: str) -> Sequence[Any]:
        return self._turn, self._as_played(seat, move)

    def picture(self, seat: int | None) -> Picture:
        """Draw a row for each seat, with the page of ten turns that the last one is on."""
        last_turn = max(self._turn - 1, 1)
        first_shown = last_turn - (last_turn - 1) % _TURNS_SHOWN
        shown = range(first_shown, self._rules.turns + 1)[:_TURNS_SHOWN]
        return Picture(
            caption=" against ".join(played[-1] for played in self._played if played),
            text=f"{self._turn - 1} of {self._rules.turns} turns played",
            grid=[[self._cell(mover, turn, seat) for turn in shown] for mover in self.movers],
            columns=list(map(str, shown)),
            rows=SEATS,
            chapter=f"turns {shown[0]} to {shown[-1]}",
        )

    def _cell(self, mover: int, turn: int, viewer: int | None) -> Cell:
        if turn > len(self._played[mover]):
            return _UNPLAYED
        # A player cannot tell its opponent's accidents from its choices.
        is_known_accident = turn in self._flips[mover] and viewer in (None, mover)
        return (_ACCIDENTS if is_known_accident else _CHOICES)[self._played[mover][turn - 1]]
