"""The games that the page can replay, as pictures, so that its script holds no rules.

A replay is each viewer's changes from move to move. A browser unpacks only the chunk that it shows.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import compress, count
from operator import is_not
from typing import Any, NamedTuple

from arena.game import Cell, Game, Picture
from arena.referee import replay
from arena.referee.record import Record
from arena.referee.values import plain_scores
from arena.report.page.file_names import FileNames
from arena.report.page.templating import pack
from arena.results.storage.saved_run import Outcome, SavedRun

_MOVES_A_CHUNK = 5_000
_MARKUP_BYTES = 80


class Chunk(NamedTuple):
    """Games that are compressed together."""

    games: str
    """Their numbers, separated by spaces."""
    data: str

    @property
    def size(self) -> int:
        return len(self.games) + len(self.data) + _MARKUP_BYTES


class Replays:
    def __init__(self, file_names: FileNames) -> None:
        self._file_names = file_names
        self.chunks: list[Chunk] = []
        self.moves = 0
        self._is_full = False

    @property
    def games(self) -> set[int]:
        return {int(number) for chunk in self.chunks for number in chunk.games.split()}

    def fill(
        self, run: SavedRun, games: Iterable[Outcome], max_bytes: int, max_moves: float
    ) -> None:
        """Add these games in order, up to the first that does not fit."""
        batches = () if self._is_full else _batches(games, max_moves - self.moves)
        for batch in batches:
            with run.game_errors():
                records = run.records_among(game.game for game in batch)
                chunk = _chunk(run.game, map(self._without_file_names, records))
            self.chunks.append(chunk)
            self.moves += sum(map(_cost, batch))
            if self._size > max_bytes:
                break
        while self.chunks and self._size > max_bytes:  # The rest of a live page grows too.
            self.chunks.pop()
            self._is_full = True

    def _without_file_names(self, record: Record) -> Record:
        forfeits = self._file_names.hidden_in_forfeits(record.players, record.forfeits)
        return replace(record, forfeits=forfeits)

    @property
    def _size(self) -> int:
        return sum(chunk.size for chunk in self.chunks)


def _cost(game: Outcome) -> int:
    """Return its drawing cost, where 1 is a move of a two-seat game, drawn for 3 viewers."""
    return (game.moves + 1) * (len(game.players) + 1) // 3


def _batches(games: Iterable[Outcome], max_moves: float) -> Iterator[list[Outcome]]:
    batch, in_batch = [], 0
    for game in games:
        max_moves -= _cost(game)
        if max_moves < 0:
            break
        batch.append(game)
        in_batch += _cost(game)
        if in_batch >= _MOVES_A_CHUNK:
            yield batch
            batch, in_batch = [], 0
    if batch:
        yield batch


def _chunk(game: Game, records: Iterable[Record]) -> Chunk:
    encoder = _Encoder()
    games = {str(record.game): encoder.encode(game, record) for record in records}
    tables = {"cells": list(encoder.cells), "changes": list(encoder.changes)}
    return Chunk(" ".join(games), pack({**tables, "games": games}))


class _Encoder:
    """Stores each position as its change from the one before, and numbers the distinct ones."""

    def __init__(self) -> None:
        self.cells: dict[Cell, int] = {}
        self.changes: dict[tuple[Any, ...], int] = {}

    def encode(self, game: Game, record: Record) -> dict[str, Any]:
        """Return lists with an item for each position. That compresses better than rows."""
        seats = len(record.players)
        viewers = None, *range(seats)
        before = [Picture()] * len(viewers)
        movers, scores, changes = [], [], []
        for _, mover, state in replay.steps(game, record):
            pictures = [state.picture(viewer) for viewer in viewers]
            movers.append(mover)
            scores.append(plain_scores(state, seats))
            changes.append(list(map(self._change, before, pictures)))
            before = pictures
        return {
            "ending": replay.ending(record),
            "opening": record.opening,
            "movers": movers,
            "scores": list(zip(*scores, strict=True)),
            "views": list(zip(*changes, strict=True)),
        }

    def _change(self, old: Picture, new: Picture) -> int:
        """Number the caption, the text, the focus, the changed cells, and any new layout."""
        changed, layout = self._changed_cells(old, new), None
        if changed is None:
            grid = tuple(tuple(map(self._cell, row)) for row in new.grid)
            layout = grid, tuple(new.rows), tuple(new.columns)
        change = new.caption, new.text, new.focus and tuple(new.focus), changed or (), layout
        return self.changes.setdefault(change, len(self.changes))

    def _changed_cells(self, old: Picture, new: Picture) -> tuple[tuple[int, ...], ...] | None:
        """Return each one's row, column and number, or `None` if the shape or labels differ."""
        if old.rows != new.rows or old.columns != new.columns or len(old.grid) != len(new.grid):
            return None
        changed = []
        # Most rows and cells are the very same objects, which is much the quickest to compare.
        for y in compress(count(), map(is_not, old.grid, new.grid)):
            old_row, row = old.grid[y], new.grid[y]
            if len(row) != len(old_row):
                return None
            for x in compress(count(), map(is_not, old_row, row)):
                if row[x] != old_row[x]:
                    changed.append((y, x, self._cell(row[x])))
        return tuple(changed)

    def _cell(self, cell: Cell) -> int:
        return self.cells.setdefault(cell, len(self.cells))
