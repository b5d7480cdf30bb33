"""The games that the page embeds, as pictures, so that its script holds no rules."""

from collections.abc import Iterable, Sequence
from typing import Any

from arena.game import Cell, Picture
from arena.referee import replay
from arena.referee.record import Record
from arena.referee.values import plain_scores, to_json
from arena.storage.saved_run import SavedRun


def _json(value: object) -> str:
    return to_json(value).replace("<", "\\u003c")


class Replays:
    """A sample of games. Each position is stored as its differences from the one before."""

    def __init__(self, run: SavedRun, ranking: Sequence[str]) -> None:
        self._run = run
        self._ranking = ranking
        self._cells: dict[Cell, int] = {}
        self._cell_bytes = 0
        self._games: dict[int, str] = {}
        self._bytes = len(_json(ranking)) + 1000
        self._moves = 0

    def __len__(self) -> int:
        return len(self._games)

    def fill(self, max_bytes: int, max_moves: int, last_games: bool) -> None:
        """Take forfeits, every kind first and up to half the budget, then games from one end."""
        run = self._run
        first_of_each_kind = run.records(forfeits.first_game for forfeits in run.forfeits())
        with run.game_errors():
            for records in (first_of_each_kind, run.forfeited_records()):
                self._take(records, max_bytes // 2, max_moves // 2)
            self._take(
                run.records_from_last() if last_games else run.records(), max_bytes, max_moves
            )

    def _take(self, records: Iterable[Record], max_bytes: int, max_moves: int) -> None:
        for record in records:
            if record.game in self._games:
                continue
            # The budget is in moves of a two-seat game, each of which is drawn for three viewers.
            cost = (len(record.moves) + 1) * (len(record.players) + 1) // 3
            if self._moves + cost > max_moves:
                return
            known = len(self._cells), self._cell_bytes
            encoded = _json(self._encode(record))
            if self._bytes + self._cell_bytes + len(encoded) > max_bytes:
                self._cells = dict(list(self._cells.items())[: known[0]])
                self._cell_bytes = known[1]
                return
            self._games[record.game] = encoded
            self._bytes += len(encoded) + 1
            self._moves += cost

    def _encode(self, record: Record) -> dict[str, Any]:
        seats = len(record.players)
        viewers = None, *range(seats)
        before = [Picture()] * len(viewers)
        frames = []
        for _, mover, state in replay.steps(self._run.game, record):
            pictures = [state.picture(viewer) for viewer in viewers]
            changes = [self._change(old, new) for old, new in zip(before, pictures, strict=True)]
            # A seat that sees just what the referee sees, as is usual, is stored as 0.
            seen = [0 if change == changes[0] else change for change in changes[1:]]
            frames.append([mover, plain_scores(state, seats), changes[0], *seen])
            before = pictures
        return {
            "number": record.game,
            "players": [self._ranking.index(name) for name in record.players],
            "ending": replay.ending(record),
            "forfeit_plies": {forfeit.seat: forfeit.ply for forfeit in record.forfeits},
            "frames": frames,
        }

    def _change(self, old: Picture, new: Picture) -> list[Any]:
        """Return the caption, the text, the focus, the changed cells, and any new layout."""
        same_layout = (old.rows, old.columns) == (new.rows, new.columns) and [
            *map(len, old.grid)
        ] == [*map(len, new.grid)]
        if not same_layout:
            grid = [[self._number(cell) for cell in row] for row in new.grid]
            return [new.caption, new.text, new.focus, [], [grid, [*new.rows], [*new.columns]]]
        cells = [
            (y, x, self._number(cell))
            for y, (old_row, row) in enumerate(zip(old.grid, new.grid, strict=True))
            if row != old_row
            for x, cell in enumerate(row)
            if cell != old_row[x]
        ]
        return [new.caption, new.text, new.focus, cells]

    def _number(self, cell: Cell) -> int:
        if cell not in self._cells:
            self._cells[cell] = len(self._cells)
            self._cell_bytes += len(_json(cell)) + 1
        return self._cells[cell]

    def to_json(self) -> str:
        games = ",".join(self._games[number] for number in sorted(self._games))
        about = {
            "players": self._ranking,
            "seats": self._run.spec.seats,
            "cells": [*self._cells],
        }
        return f'{_json(about)[:-1]},"games":[{games}]}}'
