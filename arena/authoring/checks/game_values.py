"""Checks on the values that a game hands over: its names, news, pictures and columns."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, get_args

import pandas as pd

from arena.game import Cell, Game, Picture
from arena.referee.plugins.games import check_members
from arena.results.moves import shared_move_columns
from arena.text import describe_error

_FILLS = get_args(Cell.__annotations__["fill"])
_ARENAS_DTYPES = ("player", "seat", "termination", "score")


class BrokenPromise(Exception):
    """The message completes a sentence that starts with the game's name."""


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise BrokenPromise(otherwise)


def check_names(game: Game) -> None:
    check_members(game)
    for member in ("seats", "tags"):
        require(not isinstance(getattr(game, member), str), f"must give {member} as a tuple")
    require("draw" not in game.seats, 'has a seat "draw", which is an outcome in seats.csv')
    taken = set(shared_move_columns(len(game.seats))).intersection(game.move_columns)
    taken |= {"game", "player", "seat"}.intersection(game.setup_columns)
    require(not taken, f"names a column as Arena does: {', '.join(sorted(taken))}")


def check_news(value: Any) -> None:
    kind = type(value)
    if kind in (list, tuple, dict):
        for item in [*value, *value.values()] if kind is dict else value:
            check_news(item)
    elif value is not None and kind not in (bool, int, float, str):
        raise BrokenPromise(f"must send plain data as news, not a value of type {kind.__name__}")


def check_picture(picture: Picture, seats: range) -> None:
    require(isinstance(picture, Picture), "must return a Picture from picture")
    texts = [picture.caption, picture.text, *picture.rows, *picture.columns]
    require(all(isinstance(text, str) for text in texts), "must caption and label with text")
    for cell in {cell for row in picture.grid for cell in row}:
        require(isinstance(cell, Cell), "must fill a picture's grid with Cell objects")
        drawable = cell.fill in _FILLS and (cell.seat is None or cell.seat in seats)
        require(drawable, f"draws {cell}, whose seat or fill does not exist")
        require(len(cell.text) <= 3, f"draws {cell.text!r}, which is over three characters")
    height, width = len(picture.grid), max(map(len, picture.grid), default=0)
    require(all(len(row) == width for row in picture.grid), "draws rows of different lengths")
    labeled = len(picture.rows) in (0, height) and len(picture.columns) in (0, width)
    require(labeled, "must label all rows of a grid or none, and likewise its columns")
    if picture.focus:
        row, column = picture.focus
        require(0 <= row < height and 0 <= column < width, "has a focus outside its grid")


def check_rows(source: str, rows: Iterable[Sequence[Any]], columns: Mapping[str, str]) -> None:
    """Check that pandas can hold these values of a game's own columns."""
    rows = list(rows)
    require(all(len(row) == len(columns) for row in rows), f"has {source} that miss its columns")
    for place, (name, dtype) in enumerate(columns.items()):
        values: Any = pd.Series([row[place] for row in rows], dtype=object)
        try:
            values.astype("object" if dtype in _ARENAS_DTYPES else dtype)
        except (TypeError, ValueError, OverflowError) as error:
            raise BrokenPromise(
                f"has {source} that do not fit the column {name}: {describe_error(error)}"
            ) from error
