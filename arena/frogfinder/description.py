"""A view as plain data, for a program."""

from bisect import bisect_left, insort
from dataclasses import asdict
from typing import Any

from arena.frogfinder.moves import NAMES, SPELLINGS, Played, Square
from arena.frogfinder.view import View


class Description:
    """Describes one seat's views in turn. Only the new moves are read, which is much quicker."""

    def __init__(self, view: View) -> None:
        self._rules = asdict(view.rules)
        self._frogs = view.my_frogs
        self._frog_names = _names(sorted(view.my_frogs))
        self._my_revealed: list[Square] = []
        self._enemy_revealed: list[Square] = []
        self._missed: list[Square] = []
        self._counts: dict[str, int] = {}
        self._history: list[str] = []
        self._open = list(view.open_squares)
        self._open_names = _names(self._open)
        self._shots = [f"shoot {name}" for name in self._open_names]
        self._guesses = [f"guess {name}" for name in self._open_names]

    def of(self, view: View) -> dict[str, Any]:
        for played in view._log[len(self._history) :]:
            self._add(played)
        rules = view.rules
        found = max(len(self._my_revealed), len(self._enemy_revealed))
        is_over = found == rules.frogs or len(self._history) >= rules.max_moves
        return {
            "rules": self._rules,
            "color": view.color.value,
            "my_frogs": self._frog_names,
            "my_revealed": _names(self._my_revealed),
            "enemy_revealed": _names(self._enemy_revealed),
            "missed": _names(self._missed),
            "frogs_to_find": rules.frogs - len(self._enemy_revealed),
            "counts": self._counts,
            "history": self._history,
            "open_squares": self._open_names,
            "legal_moves": [] if is_over else self._shots + self._guesses,
            "my_score": view.my_score,
            "opponent_score": view.opponent_score,
        }

    def _add(self, played: Played) -> None:
        move, result = played
        square, outcome = move.square, result
        if isinstance(result, int):
            self._counts[NAMES[square]], outcome = result, f"count {result}"
        elif result != "miss":
            insort(self._my_revealed if square in self._frogs else self._enemy_revealed, square)
        elif square not in self._missed:
            insort(self._missed, square)
        self._history.append(f"{SPELLINGS[move]} {outcome}")
        place = bisect_left(self._open, square)
        if result != "miss" and self._open[place : place + 1] == [square]:
            del self._open[place], self._open_names[place], self._shots[place], self._guesses[place]


def _names(squares: list[Square]) -> list[str]:
    return [NAMES[square] for square in squares]
