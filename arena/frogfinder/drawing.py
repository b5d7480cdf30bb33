"""How a board looks."""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase

from arena.frogfinder.moves import COLORS, SPELLINGS, Played, Square
from arena.game import Cell, Picture

# A frog's head, with holes for the eyes and the mouth, and the same upside down.
_FROG = (
    "M3.6 10.4A4.2 4.2 0 1 1 11.2 7h1.6A4.2 4.2 0 1 1 20.4 10.4C24.5 16 20 21 12 21S-.5 16 3.6"
    " 10.4zM7 5.8a1.7 1.7 0 1 0 .01 0zM17 5.8a1.7 1.7 0 1 0 .01 0zM6 14q6 7 12 0q-6 3-12 0z"
)
_DEAD_FROG = (
    "M3.6 13.6A4.2 4.2 0 1 0 11.2 17h1.6A4.2 4.2 0 1 0 20.4 13.6C24.5 8 20 3 12 3S-.5 8 3.6 13.6z"
    "M5 16h4v1.4H5zM15 16h4v1.4h-4zM6.5 8h11v1.5h-11z"
)

_UNTOUCHED = Cell(".")
_MISSED = Cell("-", "a wrong guess")
_NUMBERS = [Cell(str(count), fill="light") for count in range(9)]
_FROGS = [
    {
        "hidden": Cell(color[0], f"hidden {color} frog", seat, "plain", _FROG),
        "found": Cell(f"({color[0].upper()})", f"found {color} frog", seat, "gold", _FROG),
        "hit": Cell(f"x{color[0].upper()}x", f"dead {color} frog", seat, "black", _DEAD_FROG),
    }
    for seat, color in enumerate(COLORS)
]


class Canvas:
    """The board as one viewer sees it. It is kept between pictures, since replays need many."""

    def __init__(self, size: int, known_frogs: Mapping[Square, int]) -> None:
        self._size = size
        self._rows = [str(row) for row in range(size, 0, -1)]
        self._grid = [[_UNTOUCHED] * size for _ in range(size)]
        for (col, row), seat in known_frogs.items():
            self._grid[-1 - row][col] = _FROGS[seat]["hidden"]
        self._drawn = 0

    def picture(self, log: Sequence[Played]) -> Picture:
        """Picture the board after `log`, which may only have grown since the last call."""
        for ply, ((_, (col, row)), result) in enumerate(log[self._drawn :], self._drawn):
            line = self._grid[-1 - row] = self._grid[-1 - row].copy()  # Old pictures keep theirs.
            if isinstance(result, int):
                line[col] = _NUMBERS[result]
            else:
                line[col] = _MISSED if result == "miss" else _FROGS[1 - ply % 2][result]
        self._drawn = len(log)

        caption, focus = "", None
        if log:
            move, result = log[-1]
            caption = (
                f"{SPELLINGS[move]}: {f'count {result}' if isinstance(result, int) else result}"
            )
            focus = (self._size - 1 - move.square.row, move.square.col)
        columns = ascii_uppercase[: self._size]
        return Picture(caption, "", self._grid.copy(), columns, self._rows, focus)
