"""Flushing a strategy's output after each move, at no cost to one that prints nothing."""

from collections.abc import Callable
from typing import Any, TextIO

Flush = Callable[[], None]


def flushes_of_used(*streams: TextIO) -> list[Flush]:
    """Return a list that gains each stream's `flush` when the stream is first written to.

    Flushing both streams after every move would slow a fast strategy by about 6%.
    """
    flushes: list[Flush] = []
    for stream in streams:
        for layer in (stream, stream.buffer):
            _add_on_first_write(layer, stream.flush, flushes)
    return flushes


def _add_on_first_write(layer: Any, flush: Flush, flushes: list[Flush]) -> None:
    write = layer.write

    def first_write(data: Any) -> Any:
        if layer.write is first_write:  # A strategy may have kept this function, or replaced it.
            del layer.write
        if flush not in flushes:
            flushes.append(flush)
        return write(data)

    layer.write = first_write
