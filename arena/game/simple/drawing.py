"""The pictures of a simple game: from its views, or from what its `picture` returns."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from arena.game.protocol import Cell, Picture

_EMPTY = Cell(".")
_LEFT_OUT = ("to_move", "seat", "legal_moves")


def of_views(views: Sequence[Mapping[str, Any]], caption: str, seats: tuple[str, ...]) -> Picture:
    """Draw one seat's view, or for the referee, every seat's. What all agree on is shown once."""
    shared = {
        name: value
        for name, value in views[0].items()
        if all(name in view and view[name] == value for view in views[1:])
    }
    grid = _grid(shared.get("board"), seats)
    lines = _lines({name: v for name, v in shared.items() if name != "board" or not grid}, "")
    for seat, view in zip(seats, views, strict=False):
        lines += _lines({name: view[name] for name in view if name not in shared}, f"{seat}'s ")
    columns, rows = range(len(grid[0]) if grid else 0), range(len(grid))
    return Picture(caption, "\n".join(lines), grid, tuple(map(str, columns)), tuple(map(str, rows)))


def completed(picture: Picture | str, caption: str, seats: tuple[str, ...]) -> Picture:
    """Give a game's own picture a caption if it has none, and turn plain values into cells."""
    if isinstance(picture, str):
        return Picture(caption, picture)
    grid = [[_cell(value, seats) for value in row] for row in picture.grid]
    return picture._replace(caption=picture.caption or caption, grid=grid)


def _grid(board: Any, seats: tuple[str, ...]) -> list[list[Cell]]:
    """Return no rows unless the board is a rectangle of values with up to three characters."""
    if not (_is_rows(board) and len(set(map(len, board))) == 1):
        return []
    grid = [[_cell(value, seats) for value in row] for row in board]
    return grid if all(len(cell.text) <= 3 for row in grid for cell in row) else []


def _is_rows(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(
        isinstance(row, list | tuple | str) and len(row) > isinstance(row, str) for row in value
    )


def _cell(value: Any, seats: tuple[str, ...]) -> Cell:
    if isinstance(value, Cell):
        return value
    return _EMPTY if value is None else _cell_with(str(value), seats)


@lru_cache(1024)
def _cell_with(text: str, seats: tuple[str, ...]) -> Cell:
    """A piece has a seat's color if its text is that seat's name or initial."""
    if text.strip() in ("", "."):
        return _EMPTY
    owners = [n for n, name in enumerate(seats) if text.lower() in (name.lower(), name[:1].lower())]
    if len(owners) == 1:
        return Cell(text, f"a piece of {seats[owners[0]]}", owners[0], "light")
    return Cell(text, fill="light")


def _lines(members: Mapping[str, Any], owner: str) -> list[str]:
    lines = []
    for name, value in members.items():
        if name.endswith("board") and value and _is_rows(value):
            lines += [f"{owner}{name}:", *("  " + " ".join(map(str, row)) for row in value)]
        elif name not in _LEFT_OUT:
            lines.append(f"{owner}{name}: {value}")
    return lines
