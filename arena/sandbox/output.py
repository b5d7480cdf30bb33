"""A capped buffer for what a strategy prints during one game."""

import io

LIMIT = 64_000


class OutputBuffer(io.RawIOBase):
    """Keeps the first `LIMIT` bytes, and counts the rest."""

    def __init__(self) -> None:
        self._kept = bytearray()
        self._length = 0

    def writable(self) -> bool:
        return True

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._kept += data[: LIMIT - len(self._kept)]
        self._length += len(data)
        return len(data)

    def text(self) -> str:
        return self._kept.decode(errors="backslashreplace")

    def take(self) -> str:
        """Return the text so far, and start again."""
        if not self._length:
            return ""
        text = self.text()
        if self._length > LIMIT:
            text += f"\n(output is capped: {self._length - LIMIT:,} more bytes were dropped)"
        self._kept.clear()
        self._length = 0
        return text
