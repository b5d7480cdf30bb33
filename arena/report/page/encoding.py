"""Games as pictures for the page's script, which therefore holds no rules.

A replay is each viewer's changes from move to move. A class has over a million pictures, so
`_Viewer.change` is written for speed.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count, islice
from math import isfinite
from operator import itemgetter
from typing import Any

from arena.game import Cell, Game, Picture
from arena.referee import notes, replay
from arena.referee.notes import Note
from arena.referee.record import Record
from arena.referee.values import plain_score

_NOTED_VALUE_BYTES = 4000  # So that one model's reasoning cannot take the whole page.
Change = tuple[Any, ...]
"""The caption, text, drawing and chapter; the focus's row, column and cell; the other changed
cells; and any new layout. It is flat, since nested tuples are slower to make and to compare."""


class Encoder:
    """Collects games, and numbers their distinct changes."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._changes: dict[Change, int] = defaultdict(count().__next__)
        self.games: dict[str, Any] = {}
        self.size = 0
        """Roughly the bytes that the pictures take as JSON."""

    def add(self, record: Record) -> None:
        """Keep lists with an item for each position, which compress better than rows.

        A seat's own changes are kept only where they differ from the referee's.
        """
        seats, numbers = range(len(record.players)), self._changes
        referee, viewers = _Viewer(), [(seat, _Viewer()) for seat in seats]
        in_seat_order = itemgetter(*seats)
        movers, changes, known = [], [], len(numbers)
        scores: list[Any] = []
        own_changes: list[dict[int, int]] = [{} for _ in seats]
        for ply, mover, state in replay.steps(self._game, record):
            movers.append(mover)
            scores += in_seat_order(state.scores)
            change = referee.change(state.picture(None))
            changes.append(numbers[change])
            for seat, viewer in viewers:
                if (own := viewer.change(state.picture(seat))) != change:
                    own_changes[seat][ply] = numbers[own]
        scores[-len(seats) :] = record.scores  # The game's own scores lack a forfeit's penalty.
        added = islice(reversed(numbers), len(numbers) - known)
        self.size += sum(map(_size, added))
        self.games[str(record.game)] = {
            "ending": replay.ending(record),
            "opening": record.opening,
            "movers": movers,
            "scores": [_plain(scores[seat :: len(seats)]) for seat in seats],
            "changes": changes,
            "own": own_changes,
            "notes": [
                {n: self._text(note) for n, note in own.items()} for own in record.seat_notes
            ],
        }

    def _text(self, note: Note) -> str:
        text = notes.as_text(note, _NOTED_VALUE_BYTES)
        self.size += len(text)
        return text

    def data(self) -> dict[str, Any]:
        cells: dict[Cell, int] = defaultdict(count().__next__)
        number = cells.__getitem__
        changes = []
        for *texts, y, x, cell, others, layout in self._changes:
            changed = [(y, x, number(cell))] if cell else []
            changed += [(row, column, number(other)) for row, column, other in others]
            if layout:
                grid, *labels = layout
                layout = [[list(map(number, row)) for row in grid], *labels]
            changes.append([*texts, None if y is None else (y, x), changed, layout])
        return {"cells": list(cells), "changes": changes, "games": self.games}


class _Viewer:
    """Keeps its own copy of the board, since a game may go on drawing in the same lists."""

    def __init__(self) -> None:
        self._grid: list[list[Cell]] = []
        self._rows: Sequence[str] = ()
        self._columns: Sequence[str] = ()

    def change(self, picture: Picture) -> Change:
        caption, text, grid, columns, rows, focus, svg, chapter = picture
        y = x = cell = None
        try:
            if focus:  # Most moves change only this cell, and then one comparison shows it.
                y, x = focus
                cell = self._grid[y][x] = grid[y][x]
            if rows == self._rows and columns == self._columns and grid == self._grid:
                return caption, text, svg, chapter, y, x, cell, (), None
        except (IndexError, ValueError):
            pass  # The board has grown, or it is one of NumPy's arrays.
        old, old_labels = self._grid, (self._rows, self._columns)
        self._grid, self._rows, self._columns = list(map(list, grid)), tuple(rows), tuple(columns)
        labels = self._rows, self._columns
        if labels == old_labels and list(map(len, old)) == list(map(len, self._grid)):
            return caption, text, svg, chapter, y, x, cell, _differences(old, self._grid), None
        return caption, text, svg, chapter, y, x, cell, (), (tuple(map(tuple, grid)), *labels)


def _size(change: Change) -> int:
    caption, text, svg, *_, others, layout = change
    cells = sum(map(len, layout[0])) if layout else 0
    return len(caption) + len(text) + len(svg) + 8 * len(others) + 2 * cells


def _differences(old: list[list[Cell]], new: list[list[Cell]]) -> tuple[tuple[int, int, Cell], ...]:
    return tuple(
        (y, x, cell)
        for y, row in enumerate(new)
        if row != old[y]
        for x, cell in enumerate(row)
        if cell != old[y][x]
    )


def _plain(scores: list[Any]) -> Sequence[float | None]:
    """Return one seat's scores as JSON can hold them."""
    if set(map(type, scores)) == {int}:
        return scores
    return [score if isfinite(score) else None for score in map(plain_score, scores)]
