"""A capped buffer for what a strategy prints during one game."""

import io
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

LIMIT = 64_000
CAPPED = "(output is capped:"
BEFORE_PLAY = -1


class Printed(NamedTuple):
    turn: int | None
    """The player's own turn that it was printed in, from 0, or `BEFORE_PLAY`. `None` is after."""
    text: str


class OutputBuffer(io.RawIOBase):
    """Keeps the first `LIMIT` bytes, and counts the rest.

    It asks for the `turn` only when something is written, so silence costs nothing.
    """

    def __init__(self, turn: Callable[[], int | None] = lambda: None) -> None:
        self._turn = turn
        self._kept = bytearray()
        self._length = 0
        self._starts: list[tuple[int | None, int]] = []
        """Each turn that has output, and where that starts."""

    def writable(self) -> bool:
        return True

    def write(self, data: bytes) -> int:  # type: ignore[override]
        if data and self._length < LIMIT:
            turn = self._turn()
            if not self._starts or self._starts[-1][0] != turn:
                self._starts.append((turn, self._length))
            self._kept += data[: LIMIT - self._length]
        self._length += len(data)
        return len(data)

    def text(self) -> str:
        return _decoded(self._kept)

    def take(self) -> str:
        """Return the text so far, and start again."""
        return "".join(text for _, text in self.take_by_turn())

    def take_by_turn(self) -> list[Printed]:
        if not self._length:
            return []
        spans = pairwise([*self._starts, (None, LIMIT)])
        parts = [
            Printed(turn, _decoded(self._kept[start:end])) for (turn, start), (_, end) in spans
        ]
        if self._length > LIMIT:
            note = f"\n{CAPPED} {self._length - LIMIT:,} more bytes were dropped)"
            parts[-1] = parts[-1]._replace(text=parts[-1].text + note)
        self._kept.clear()
        self._starts.clear()
        self._length = 0
        return parts


def _decoded(data: bytearray) -> str:
    return data.decode(errors="backslashreplace")
