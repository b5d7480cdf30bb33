"""Squares, moves and their outcomes."""

import re
from collections.abc import Mapping
from enum import StrEnum
from functools import cache
from operator import index
from typing import NamedTuple, SupportsIndex, TypeAlias

from arena.frogfinder.rules import MAX_SIZE


class Color(StrEnum):
    RED = "red"
    BLUE = "blue"


class Action(StrEnum):
    SHOOT = "shoot"
    GUESS = "guess"


class Outcome(StrEnum):
    COUNT = "count"
    HIT = "hit"
    FOUND = "found"
    MISS = "miss"


COLORS = (Color.RED, Color.BLUE)
_ACTIONS = {spelling: action for action in Action for spelling in (action.value, action[0])}


class Square(NamedTuple):
    """A square, counted from zero at the bottom left: `Square(8, 8)` is I9."""

    col: int
    row: int

    @classmethod
    def parse(cls, name: str) -> "Square":
        """Read a name such as `I9` or `i9`."""
        found = re.fullmatch(r"([A-Za-z])([1-9][0-9]{0,3})", name.strip())
        if not found:
            raise ValueError(f"{name!r} is not a square; write a letter and a number, as in C3")
        return cls(ord(found[1].upper()) - ord("A"), int(found[2]) - 1)

    def __str__(self) -> str:
        if 0 <= self.col < MAX_SIZE and self.row >= 0:
            return f"{chr(ord('A') + self.col)}{self.row + 1}"
        return f"({self.col}, {self.row})"


SquareLike: TypeAlias = tuple[SupportsIndex, SupportsIndex] | str


class Move(NamedTuple):
    """A shot or a guess. Make one with `shoot` or `guess`."""

    action: Action
    square: Square

    @classmethod
    def parse(cls, text: str) -> "Move":
        """Read `shoot I9` or `guess I9`, in any case. `s` and `g` will do for the verb."""
        words = text.lower().split()
        if len(words) != 2 or words[0] not in _ACTIONS:
            raise ValueError(f"{text!r} is not a move; write shoot C3 or guess C3")
        return cls(_ACTIONS[words[0]], Square.parse(words[1]))

    def __str__(self) -> str:
        return f"{self.action} {self.square}"


# A move and its result: the number that it showed, or else the value of its outcome.
Played: TypeAlias = tuple[Move, int | str]


class Event(NamedTuple):
    """A past move, as one player saw it."""

    mine: bool
    move: Move
    outcome: Outcome
    count: int | None  # type: ignore[assignment]  # It hides tuple.count.


@cache
def event(mine: bool, played: Played) -> Event:
    move, result = played
    if isinstance(result, int):
        return Event(mine, move, Outcome.COUNT, result)
    return Event(mine, move, Outcome(result), None)


def as_square(square: SquareLike) -> Square:
    if isinstance(square, str):
        return Square.parse(square)
    try:
        col, row = square
        return Square(index(col), index(row))
    except (TypeError, ValueError):
        raise TypeError(
            f"{square!r} is not a square; give a Square, a (col, row) pair of integers or a name"
        ) from None


def shoot(square: SquareLike) -> Move:
    """Return the move that shoots a `Square`, a `(col, row)` pair or a name."""
    return (type(square) is Square and SHOTS.get(square)) or Move(Action.SHOOT, as_square(square))


def guess(square: SquareLike) -> Move:
    """Return the move that guesses a `Square`, a `(col, row)` pair or a name."""
    return (type(square) is Square and GUESSES.get(square)) or Move(Action.GUESS, as_square(square))


@cache
def board(size: int) -> Mapping[Square, tuple[Square, ...]]:
    """Map each square of a board, in sorted order, to its neighbors."""
    return {
        _SQUARES[col][row]: tuple(
            _SQUARES[c][r]
            for c in range(max(col - 1, 0), min(col + 2, size))
            for r in range(max(row - 1, 0), min(row + 2, size))
            if (c, r) != (col, row)
        )
        for col in range(size)
        for row in range(size)
    }


# Every move is made and spelled once, here, because a lookup is several times faster.
_SQUARES = [[Square(col, row) for row in range(MAX_SIZE)] for col in range(MAX_SIZE)]
SHOTS = {square: Move(Action.SHOOT, square) for column in _SQUARES for square in column}
GUESSES = {square: Move(Action.GUESS, square) for square in SHOTS}
NAMES = {square: str(square) for square in SHOTS}
SPELLINGS = {
    move: f"{move.action} {NAMES[move.square]}" for move in (*SHOTS.values(), *GUESSES.values())
}
MOVES = {spelling: move for move, spelling in SPELLINGS.items()}
