"""One game in progress."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from arena.dilemma.rules import COOPERATE, DEFECT, MOVES, Rules
from arena.game import Cell, IllegalMove, Picture, SimultaneousState, Termination

SEATS = ("first", "second")
_FLIPPED = {COOPERATE: DEFECT, DEFECT: COOPERATE}

_TURNS_SHOWN = 20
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
        self._outcomes = Counter[tuple[str, str]]()

    @property
    def _turn(self) -> int:
        """The turn that is about to be played."""
        return len(self._played[0]) + 1

    @property
    def termination(self) -> Termination | None:
        return Termination.FINISHED if self._turn > self._rules.turns else None

    @property
    def scores(self) -> Sequence[float]:
        # Not a running sum: with fractions, the order of the turns could then break a tie.
        payoffs, outcomes = self._rules.payoffs.items(), self._outcomes
        first = sum(payoff * outcomes[mine, theirs] for (mine, theirs), payoff in payoffs)
        second = sum(payoff * outcomes[theirs, mine] for (mine, theirs), payoff in payoffs)
        return first, second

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
        self._played[0] += first
        self._played[1] += second
        self._outcomes[first, second] += 1

    def _as_played(self, seat: int, move: str) -> str:
        return _FLIPPED[move] if self._turn in self._flips[seat] else move

    def move_details(self, seat: int, move: str) -> Sequence[Any]:
        return self._turn, self._as_played(seat, move)

    def picture(self, seat: int | None) -> Picture:
        """Draw twenty turns at a time, with a row for each seat."""
        start = max(self._turn - 2, 0) // _TURNS_SHOWN * _TURNS_SHOWN + 1
        turns = range(start, min(start + _TURNS_SHOWN, self._rules.turns + 1))
        moves = zip(SEATS, self._played, strict=True)
        return Picture(
            caption=", ".join(f"{name} plays {played[-1]}" for name, played in moves if played),
            text=f"Turns {turns[0]} to {turns[-1]} of {self._rules.turns}",
            grid=[self._row(mover, turns, seat) for mover in self.movers],
            rows=SEATS,
        )

    def _row(self, mover: int, turns: range, viewer: int | None) -> list[Cell]:
        # A player cannot tell its opponent's accidents from its choices.
        flips = self._flips[mover] if viewer in (None, mover) else ()
        moves = enumerate(self._played[mover][turns.start - 1 :], turns.start)
        cells = [(_ACCIDENTS if turn in flips else _CHOICES)[move] for turn, move in moves]
        return cells + [_UNPLAYED] * (len(turns) - len(cells))
