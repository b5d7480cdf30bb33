"""Reading an engine's standard output, which is untrusted input."""

from collections import deque
from collections.abc import Callable

from arena.players.seats.program.answers import Answers

_MAX_OPTIONS, _OPTION_BYTES, _MAX_REMARKS = 2000, 2000, 100
_MAX_REPORTS, _REPORT_BYTES = 256, 400  # The rest of a longer line is only its variation.


class EngineAnswers(Answers):
    """An answer is the first line that starts with the awaited word. Its text is the next word."""

    def __init__(self, log: Callable[[bytes], object]) -> None:
        super().__init__(log)
        self.declarations: list[str] = []
        """Its `option` lines."""
        self.reports: deque[bytes] = deque(maxlen=_MAX_REPORTS)
        """The last `info` lines with a score or a count of nodes, since the request."""
        self._remarks: set[bytes] = set()
        self.expect_word("arena")  # The launcher is the first to answer.

    def expect_word(self, word: str) -> None:
        self.word, self._word = word, word.encode()
        self.is_answered, self.recent = False, b""
        self.reports.clear()

    def read_whole(self, data: bytes) -> None:
        return None

    def _read_lines(self, lines: bytes) -> str | None:
        answer = None
        for line in filter(bytes.strip, lines.split(b"\n")):
            first, second, *_ = *line.split(maxsplit=2), b""
            if first == self._word and not self.is_answered:
                answer, self.is_answered = second.decode(errors="replace"), True
            elif first == b"info" and second == b"string":
                self._log_once(line)
            elif first == b"info":
                if not self.is_answered and (b"score" in line or b"nodes" in line):
                    self.reports.append(line[:_REPORT_BYTES])
            elif first == b"option" and len(self.declarations) < _MAX_OPTIONS:
                self.declarations.append(line[:_OPTION_BYTES].decode(errors="replace"))
            elif first != b"id":
                self._log(line + b"\n")
        return answer

    def _log_once(self, line: bytes) -> None:
        """Stockfish, for one, names its network before every move."""
        if line not in self._remarks:
            self._log(line + b"\n")
            if len(self._remarks) < _MAX_REMARKS:
                self._remarks.add(line)
