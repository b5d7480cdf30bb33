"""Finding the answers in a program's standard output, which is untrusted input."""

import re
from collections.abc import Callable

from arena.players.seats.program.lines import unescape

MAX_ANSWER = 32_000
MARKED_LINE = re.compile(rb"(?m)^arena[ \t]++(\d++)(?:[ \t\r](.*))?\n")
_RECENT_BYTES = 4000


class Answers:
    """A `ReplyReader` with a capped buffer. Every line but the awaited answer goes to `log`."""

    def __init__(self, log: Callable[[bytes], object]) -> None:
        self._log = log
        self._line = b""
        """The line that has not ended yet."""
        self._is_too_long = False
        """Whether that line's start has been logged, since it is too long for an answer."""
        self.expect(0)

    def expect(self, request_id: int) -> None:
        self._id = b"%d" % request_id
        self._prefix = b"arena %d " % request_id
        self.is_answered = False
        self.recent = b""
        """The end of what has come since the request."""

    def read_whole(self, data: bytes) -> str | None:
        is_one_line = data.find(b"\n") == len(data) - 1 and not (self._line or self._is_too_long)
        if is_one_line and data.startswith(self._prefix):
            self.recent = data
            return self._accept(data[len(self._prefix) :])
        return None

    def feed(self, data: bytes) -> str | None:
        self.recent = (self.recent + data)[-_RECENT_BYTES:]
        lines, line_end, self._line = (self._line + data).rpartition(b"\n")
        answer = self._read_lines(lines + line_end) if line_end else None
        if len(self._line) > MAX_ANSWER:
            self.flush()
            self._is_too_long = True
        return answer

    def flush(self) -> None:
        """Log the unfinished line."""
        self._log(self._line)
        self._line = b""

    def _read_lines(self, lines: bytes) -> str | None:
        start = lines.index(b"\n") if self._is_too_long else 0
        self._is_too_long = False
        for found in () if self.is_answered else MARKED_LINE.finditer(lines, start):
            if found[1] == self._id and len(found[0]) <= MAX_ANSWER + 1:
                self._log(lines[: found.start()] + lines[found.end() :])
                return self._accept(found[2] or b"")
        self._log(lines)
        return None

    def _accept(self, text: bytes) -> str:
        self.is_answered = True
        return unescape(text.strip(b" \t\r\n").decode(errors="replace"))
