"""Where a stuck strategy is, from `faulthandler`, which needs no help from the stuck thread."""

import re
from collections.abc import Callable

from arena.sandbox.host.faults import ARENA_FRAMES

_MAX_THREADS, _MAX_FRAMES, _MAX_RETRIES = 4, 20, 8
_THREAD = re.compile(r"(?m)^(?:Current t|T)hread 0x.*")
_FRAME = re.compile(r'(?m)^  File "(.*)", line (\S+) in (.*)$')
_ESCAPE = re.compile(r"\\(?:x[0-9a-f]{2}|u[0-9a-f]{4}|U000[0-9a-f]{5})")


def where_stuck(dump: bytes, dump_again: Callable[[], bytes]) -> str:
    """Return the strategy's own frames in a dump, laid out as a traceback is, or else `""`.

    A strategy can forge a dump, so the files that it names must not be opened to quote a line.
    """
    for _ in range(_MAX_RETRIES):
        if b", line ??? in " in dump:  # The jump at the end of a loop may belong to no line.
            dump = dump_again() or dump
    newest_first = _THREAD.split(dump.decode("ascii", "replace"))[1:]
    parts = []
    for number, thread in enumerate(newest_first[::-1][:_MAX_THREADS]):
        text = _ESCAPE.sub(lambda escape: chr(int(escape[0][2:], 16)), thread)
        frames = [
            f'  File "{file}", line {line}, in {function}\n'
            for file, line, function in _FRAME.findall(text)
            if not (file.startswith(ARENA_FRAMES) or (file, function) == ("<string>", "<module>"))
        ]
        if frames:
            title = "Another of its threads was here" if number else "It was stopped here"
            parts += [f"{title} (most recent call last):\n", *frames[:_MAX_FRAMES][::-1]]
    return "".join(parts)
