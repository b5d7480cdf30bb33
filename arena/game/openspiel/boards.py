"""Pictures of positions, drawn from OpenSpiel's text alone: a grid where the game has one."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from string import ascii_lowercase

from arena.game import Cell, Picture

Drawing = Callable[[str, str], Picture]
"""Takes a position's text and the last move's name, which is empty before the first move."""

_EMPTY = Cell(".")
_CROSS = "M5 3l7 7 7-7 2 2-7 7 7 7-2 2-7-7-7 7-2-2 7-7-7-7z"
DISC = "M12 2a10 10 0 1 0 .01 0z"
_RING = f"{DISC}M12 5a7 7 0 1 0 .01 0z"
_MARKS = {"x": Cell("x", "x", 0, icon=_CROSS), "o": Cell("o", "o", 1, icon=_RING)}
_FRAME, _FELT, _LIGHT_SQUARE, _DARK_SQUARE = "#1f56b8", "#23794a", "#f0dcb8", "#b58863"
_CONNECT_FOUR = {
    ".": Cell(".", fill=_FRAME, icon=DISC),
    "x": Cell("x", "red disc", 0, _FRAME, DISC),
    "o": Cell("o", "yellow disc", 1, _FRAME, DISC),
}
_OTHELLO = {
    "-": Cell(".", fill=_FELT),
    "x": Cell("x", "black disc", 0, _FELT, DISC),
    "o": Cell("o", "white disc", 1, _FELT, DISC),
}
_BREAKTHROUGH = {
    "b": Cell("b", "black piece", 0, icon=DISC),
    "w": Cell("w", "white piece", 1, icon=DISC),
}
_CHESS_PIECES = {
    "p": ("pawn", "M6 21v-2l4-4 .3-4a3.3 3.3 0 1 1 3.4 0l.3 4 4 4v2z"),
    "n": ("knight", "M6 21c0-5 5-6 5-10l-5 3-2-3 5-6V2l3 2c7 1 7 10 7 17z"),
    "b": ("bishop", "M5 21v-2l4.5-2C5 13 8 6 12 2l2 2.5-3 5 1.2.8L15 6c3 4 3 8-.5 11l4.5 2v2z"),
    "r": ("rook", "M5 21v-3l2.5-2V9L5 7V3h3v2h2.5V3h3v2H16V3h3v4l-2.5 2v7l2.5 2v3z"),
    "q": ("queen", "M5 21v-3L1.5 6 7 12l.5-9 3 8L12 1l1.5 10 3-8 .5 9 5.5-6L19 18v3z"),
    "k": ("king", "M6 21v-3C0 11 6 6 11 10V6H8.5V4H11V1h2v3h2.5v2H13v4c5-4 11 1 5 8v3z"),
}
# OpenSpiel's player 0 is Black.
_CHESSMEN = {
    letter: Cell(letter, f"{color} {name}", seat, icon=icon)
    for small, (name, icon) in _CHESS_PIECES.items()
    for seat, (color, letter) in enumerate([("black", small), ("white", small.upper())])
}
COLORS: Mapping[str, tuple[str, ...]] = {
    "connect_four": ("red", "gold"),
    "othello": ("black", "white"),
    "breakthrough": ("black", "white"),
}


def _cells(lines: Sequence[str], pieces: Mapping[str, Cell]) -> list[list[Cell]]:
    return [[pieces.get(letter, _EMPTY) for letter in line] for line in lines]


def _numbers(count: int) -> list[str]:
    """Count from 0, as the moves' names do."""
    return [str(number) for number in range(count)]


def _tic_tac_toe(text: str, move: str) -> Picture:
    grid = _cells(text.split(), _MARKS)
    square = re.search(r"\((\d+),(\d+)\)", move)
    focus = (int(square[1]), int(square[2])) if square else None
    return Picture(move, "", grid, _numbers(len(grid[0])), _numbers(len(grid)), focus)


def _connect_four(text: str, move: str) -> Picture:
    grid, caption, focus = _cells(text.split(), _CONNECT_FOUR), "", None
    if move:
        column = int(move[1:])
        caption, focus = f"column {column}", (sum(row[column].seat is None for row in grid), column)
    return Picture(caption, "", grid, _numbers(len(grid[0])), focus=focus)


def _othello(text: str, move: str) -> Picture:
    """Each row has its number at both ends, and a move is a square or a pass."""
    lines = re.findall(r"(?m)^\d ([-xo ]+) \d", text)
    grid = _cells([line.replace(" ", "") for line in lines], _OTHELLO)
    rows, columns = [str(y + 1) for y in range(len(grid))], ascii_lowercase[: len(grid)]
    focus = (rows.index(move[1]), columns.index(move[0])) if len(move) == 2 else None
    discs = Counter("".join(lines))
    count = f"Discs: black {discs['x']}, white {discs['o']}"
    return Picture(move, count, grid, list(columns), rows, focus)


def _breakthrough(text: str, move: str) -> Picture:
    """Each row starts with its one-character label, and the last line has the columns' labels."""
    *lines, columns = text.split()
    rows = [line[0] for line in lines]
    grid = _cells([line[1:] for line in lines], _BREAKTHROUGH)
    focus = (rows.index(move[3]), columns.index(move[2])) if move else None
    return Picture(move, "", grid, list(columns), rows, focus)


def _chess(text: str, move: str) -> Picture:
    """The text is in Forsyth–Edwards notation, and the move in algebraic notation."""
    grid = [list(_rank(line, y % 2)) for y, line in enumerate(text.split()[0].split("/"))]
    rows, columns = [str(len(grid) - y) for y in range(len(grid))], ascii_lowercase[: len(grid)]
    squares = re.findall(r"([a-h])([1-8])", move)  # Castling names none.
    focus = (rows.index(squares[-1][1]), columns.index(squares[-1][0])) if squares else None
    return Picture(move, f"As FEN: {text}", grid, list(columns), rows, focus)


@lru_cache(1024)  # A move changes at most two ranks.
def _rank(text: str, starts_dark: int) -> tuple[Cell, ...]:
    [row] = _cells([re.sub(r"\d", lambda run: "." * int(run[0]), text)], _CHESSMEN)
    return tuple(_on_square(cell, (starts_dark + x) % 2) for x, cell in enumerate(row))


@cache
def _on_square(cell: Cell, is_dark: int) -> Cell:
    return cell._replace(fill=_DARK_SQUARE if is_dark else _LIGHT_SQUARE)


BOARDS: Mapping[str, Drawing] = {
    "tic_tac_toe": _tic_tac_toe,
    "mnk": _tic_tac_toe,
    "connect_four": _connect_four,
    "othello": _othello,
    "breakthrough": _breakthrough,
    "chess": _chess,
    "antichess": _chess,
}


def explained(text: str, seats: Sequence[str], seat: int | None) -> str:
    """Label OpenSpiel's `text`, which is the whole state, or else all that `seat` knows of it."""
    about = "the whole position" if seat is None else f"what {seats[seat]} knows"
    return f"OpenSpiel's text for {about}:\n{text}" if text else ""
