"""The messages between the referee and a strategy's process.

A request is a length and marshaled plain data. A reply is a stranger's, so it is only a kind
byte, capped text and a zero byte: there is nothing in it to deserialize.
"""

import marshal
from typing import Any, BinaryIO

from arena.game import Termination
from arena.referee.seat import Forfeit

MAX_REPLY = 32_000
_DONE = b"+"
_FAULTS = {b"E": Termination.ERROR, b"I": Termination.ILLEGAL_MOVE, b"M": Termination.MEMORY}


class MalformedReply(Forfeit):
    """The sender broke the protocol, so its process is of no further use."""

    def __init__(self) -> None:
        super().__init__(Termination.ILLEGAL_MOVE, "sent the referee something that is no reply")


def request(verb: str, argument: Any) -> bytes:
    # Version 2 writes values alone. Later ones also tell which objects are shared.
    body = marshal.dumps((verb, argument), 2)
    return len(body).to_bytes(4) + body


def read_request(stream: BinaryIO) -> Any:
    """Return the next verb and argument, or raise `EOFError`."""
    return marshal.loads(stream.read(int.from_bytes(stream.read(4))))


def reply(text: str, kind: bytes = _DONE) -> bytes:
    return kind + text.encode(errors="replace").replace(b"\0", b" ")[: MAX_REPLY - 2] + b"\0"


def fault_reply(fault: Forfeit) -> bytes:
    kind = next(kind for kind, termination in _FAULTS.items() if termination == fault.termination)
    # The end of a long traceback is the part that matters.
    return reply(f"{' '.join(fault.reason.splitlines())}\n{fault.traceback[-7000:]}", kind)


def read_reply(data: bytes) -> str | None:
    """Return a whole reply's text, or `None` if more must come. Anything else is a `Forfeit`."""
    kind = data[:1]
    body, end, extra = data[1:].partition(b"\0")
    if extra or len(data) > MAX_REPLY or (kind != _DONE and kind not in _FAULTS):
        raise MalformedReply
    if not end:
        return None
    text = body.decode(errors="replace")
    if kind == _DONE:
        return text
    reason, _, traceback = text.partition("\n")
    raise Forfeit(_FAULTS[kind], reason, traceback)
