"""Sets of squares as the bits of an integer, and boards as flat arrays.

Square (col, row) has the index `col * size + row` in both.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.frogfinder import Square

Array: TypeAlias = NDArray[Any]


def index_of(square: Square, size: int) -> int:
    return square.col * size + square.row


def square_at(index: int, size: int) -> Square:
    return Square(*divmod(int(index), size))


def mask_of(squares: Iterable[Square], size: int) -> int:
    return sum([1 << (col * size + row) for col, row in squares])


def indices(mask: int) -> Iterator[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1


def as_rows(masks: Sequence[int], size: int) -> Array:
    """Return a row of zeros and ones for each mask."""
    width = size * size // 8 + 1
    packed = np.frombuffer(b"".join([mask.to_bytes(width, "little") for mask in masks]), np.uint8)
    return np.unpackbits(packed.reshape(-1, width), axis=1, count=size * size, bitorder="little")


@cache
def adjacency(size: int) -> Array:
    """Return the matrix for which `board @ matrix` sums each square's neighbors."""
    near = np.eye(size, k=-1) + np.eye(size) + np.eye(size, k=1)
    return np.kron(near, near) - np.eye(size * size)


@cache
def neighbor_masks(size: int) -> tuple[int, ...]:
    return tuple(sum(1 << int(index) for index in row.nonzero()[0]) for row in adjacency(size))
