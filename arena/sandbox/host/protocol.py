"""The messages between a worker and a Python strategy's process.

A request is marshaled plain data, and none is sent before the last one is answered. A pipe
delivers a short one in one read. A long one starts with its length, padded to fill that read.

A reply is untrusted input, so it is only a kind byte, capped text and a zero byte. If the move has
a note, that goes first in the same form. Its text is JSON, and is all that the worker has to parse.
"""

import json
from collections.abc import Callable
from functools import lru_cache
from marshal import dumps
from typing import Any

from arena.game import Termination
from arena.referee.notes import MOVE_BYTES, Note, plain_note
from arena.referee.seat import Cause, Forfeit

# The kinds of request, in the order that they are sent. Plain integers, which marshal can write.
SET_UP, LOAD, BEGIN, CHOOSE_MOVE, CHOOSE_WITH_BANK, GAME_OVER, COLLECT_GARBAGE = range(7)
AFTER_OPENING = 7
"""It carries the opening's news with the next request, whose time limit then covers both."""
RETRY = 8

SHORT_REQUEST = 400
MAX_REPLY = 32_000
_MAX_NOTE = 3 * MOVE_BYTES  # JSON doubles each quote and backslash.
_DONE, _NOTE = b"+", b"#"
_FAULTS = {
    b"E": (Termination.ERROR, None),
    b"G": (Termination.ERROR, Cause.OTHER_GAME),
    b"U": (Termination.ERROR, Cause.UNKNOWN_PARAM),
    b"P": (Termination.ERROR, Cause.REFUSED),
    b"I": (Termination.ILLEGAL_MOVE, None),
    b"D": (Termination.ERROR, Cause.NO_DISK_SPACE),
    b"L": (Termination.ERROR, Cause.FILE_TOO_LARGE),
    b"F": (Termination.ERROR, Cause.NO_DESCRIPTOR),
    b"T": (Termination.ERROR, Cause.NO_THREAD),
    b"N": (Termination.ERROR, Cause.NO_MEMORY),
    b"M": (Termination.MEMORY, Cause.NO_MEMORY),
}
_FAULT_KINDS = {fault: kind for kind, fault in _FAULTS.items()}


def request(kind: int, argument: Any) -> bytes:
    # Version 2 writes values alone. Later ones also tell which objects are shared.
    body = dumps((kind, argument), 2)
    return body if len(body) < SHORT_REQUEST else len(body).to_bytes(SHORT_REQUEST) + body


def read_long_request(descriptor: int, length: bytes) -> bytes:
    with open(descriptor, "rb", closefd=False) as pipe:
        return pipe.read(int.from_bytes(length))


def reply(text: str, kind: bytes = _DONE) -> bytes:
    return kind + text.encode(errors="replace").replace(b"\0", b" ")[: MAX_REPLY - 2] + b"\0"


def done(kind: int) -> str:
    """Return the answer to any request but a move. It names the kind, so a stray reply shows."""
    return f"done {kind}"


def fault_reply(fault: Forfeit) -> bytes:
    # The end of a long traceback is the part that matters.
    text = f"{' '.join(fault.reason.splitlines())}\n{fault.traceback[-7000:]}"
    return reply(text, _FAULT_KINDS[fault.termination, fault.cause])


def note_frame(note: Note) -> bytes:
    return _NOTE + json.dumps(note, ensure_ascii=False).encode() + b"\0"


def read_reply(data: bytes) -> str | None:
    """Return a whole reply's text, or `None` if more must come. Anything else is a `Forfeit`."""
    if (kind := data[:1]) == _NOTE:
        return None
    body, end, extra = data[1:].partition(b"\0")
    if extra or len(data) > MAX_REPLY or (kind != _DONE and kind not in _FAULTS):
        raise Forfeit.malformed()
    if not end:
        return None
    text = body.decode(errors="replace")
    if kind == _DONE:
        return text
    termination, cause = _FAULTS[kind]
    reason, _, traceback = text.partition("\n")
    raise Forfeit(termination, reason, traceback, cause)


class Replies:
    """Reads one process's replies, as a `ReplyReader`."""

    def __init__(self, on_note: Callable[[Note], None]) -> None:
        self.read_whole = lru_cache(512)(read_reply)  # The same moves come again and again.
        self._on_note = on_note
        self._received = b""

    def feed(self, data: bytes) -> str | None:
        received, self._received = self._received + data, b""
        note, _, rest = received.partition(b"\0") if received[:1] == _NOTE else (b"", b"", received)
        if len(note) > _MAX_NOTE or rest[:1] == _NOTE:
            raise Forfeit.malformed()
        if note and b"\0" in rest:  # The reply is whole, and may be a fault.
            self._take_note(note[1:])
        if (answer := read_reply(rest) if rest else None) is None:
            self._received = received
        return answer

    def _take_note(self, data: bytes) -> None:
        try:
            self._on_note(plain_note(json.loads(data)))
        except (ValueError, TypeError, RecursionError):
            raise Forfeit.malformed() from None
