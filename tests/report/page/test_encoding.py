"""A replay's changes add up to the pictures that the game drew."""

from types import SimpleNamespace

import numpy as np
import pytest

from arena.game import Cell, Picture
from arena.report.page import replays
from arena.report.page.encoding import Encoder
from driving import record

A, B = Cell("a"), Cell("b")


class Slides:
    """A game whose positions are these pictures, of which the second seat sees none."""

    to_move, scores = 0, (0, 0)

    def __init__(self, pictures):
        self._pictures = iter(pictures)
        self.apply("")

    def apply(self, move):
        self._now = next(self._pictures)

    def picture(self, seat):
        return Picture() if seat == 1 else self._now


def game_of(pictures):
    return SimpleNamespace(restore=lambda setup: Slides(pictures()))


def in_place():
    grid = [[A, A], [A, A]]
    for y, x, focus in [(0, 0, None), (1, 1, (1, 1)), (0, 1, (1, 0))]:
        grid[y][x] = B
        yield Picture(grid=grid, focus=focus)


def as_tuples():
    return [Picture(grid=grid, focus=[0, 0]) for grid in [((A, A),), ((B, B),), ((B, A),)]]


def as_arrays():
    rows = np.empty((3, 1, 2), object)
    rows[0, 0, 0] = rows[0, 0, 1] = rows[1, 0, 0] = A
    rows[1, 0, 1] = rows[2, 0, 0] = rows[2, 0, 1] = B
    return [Picture(grid=grid, columns={"a": 0, "b": 1}.keys()) for grid in rows]


def growing():
    return [Picture(grid=[[A] * n] * n, focus=(n - 1, 0)) for n in (1, 3, 2)]


@pytest.mark.parametrize("pictures", [in_place, as_tuples, as_arrays, growing])
def test_the_changes_give_each_viewers_grids(pictures):
    encoder = Encoder(game_of(pictures))
    encoder.add(record(1, moves=("", "")))
    data = encoder.data()
    game, grid = data["games"]["1"], []
    for number, picture in zip(game["changes"], pictures(), strict=True):
        *_, changed, layout = data["changes"][number]
        grid = layout[0] if layout else grid
        for y, x, cell in changed:
            grid[y][x] = cell
        assert [[data["cells"][n] for n in row] for row in grid] == list(map(list, picture.grid))
    assert list(map(len, game["own"])) == [0, 3]


def test_large_drawings_are_split_into_chunks_so_that_some_always_fit():
    drawings = (Picture(svg=str(n) * 50, text=str(n) * 50) for n in range(9))
    records = [record(n, moves=()) for n in (1, 2, 3)]
    chunks = replays._chunks(game_of(lambda: drawings), records, 150)
    assert [chunk.games for chunk in chunks] == ["1 2", "3"]
