"""How a board looks."""

from collections.abc import Mapping, Sequence
from functools import cache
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

_GRASS = "#5aaa4640"  # It is translucent, so that it suits both a light page and a dark one.
_UNTOUCHED = Cell(".", fill=_GRASS)
_MISSED = Cell("-", "a wrong guess", fill=_GRASS)
_NUMBERS = [Cell(str(count), fill="light") for count in range(9)]
_FROGS = [
    {
        "hidden": Cell(color[0], f"hidden {color} frog", seat, _GRASS, _FROG),
        "found": Cell(f"({color[0].upper()})", f"found {color} frog", seat, "gold", _FROG),
        "hit": Cell(f"x{color[0].upper()}x", f"dead {color} frog", seat, "black", _DEAD_FROG),
    }
    for seat, color in enumerate(COLORS)
]


class Canvas:
    """The board as each viewer sees it. It is kept between pictures, since replays need many."""

    def __init__(self, size: int, known_frogs: Mapping[int | None, Mapping[Square, int]]) -> None:
        self._columns = tuple(ascii_uppercase[:size])
        self._rows = tuple(str(row) for row in range(size, 0, -1))
        self._grids = {viewer: [[_UNTOUCHED] * size for _ in range(size)] for viewer in known_frogs}
        for viewer, frogs in known_frogs.items():
            for (col, row), seat in frogs.items():
                self._grids[viewer][-1 - row][col] = _FROGS[seat]["hidden"]
        self._drawn = 0
        self._caption = ""
        self._focus: tuple[int, int] | None = None

    def picture(self, viewer: int | None, log: Sequence[Played]) -> Picture:
        """Picture the board after `log`, which may only have grown since the last call."""
        while self._drawn < len(log):
            self._draw(log[self._drawn])
        grid = self._grids[viewer].copy()
        fields = self._caption, "", grid, self._columns, self._rows, self._focus, "", ""
        return tuple.__new__(Picture, fields)  # Twice as quick as calling the class.

    def _draw(self, played: Played) -> None:
        self._caption, cell, self._focus = _look(played, self._drawn % 2, len(self._rows))
        y, x = self._focus
        for grid in self._grids.values():
            row = grid[y] = grid[y].copy()  # Earlier pictures keep theirs.
            row[x] = cell
        self._drawn += 1


@cache
def _look(played: Played, mover: int, size: int) -> tuple[str, Cell, tuple[int, int]]:
    """Return a move's caption, its square's new look, and that square's place in the grid."""
    move, result = played
    focus = size - 1 - move.square.row, move.square.col
    if isinstance(result, int):
        return f"{SPELLINGS[move]}: count {result}", _NUMBERS[result], focus
    cell = _MISSED if result == "miss" else _FROGS[1 - mover][result]
    return f"{SPELLINGS[move]}: {result}", cell, focus
