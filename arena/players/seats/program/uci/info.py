"""The note for an engine's move, from its `info` lines."""

import re
from collections.abc import Sequence

from arena.referee.notes import Note

_NUMBER = re.compile(rb"\s(depth|nodes|multipv|cp|mate)\s+([-+]?\d{1,15})\b")
_FIRST_MOVE = re.compile(rb"\spv\s+(\S+)")


def note_for(move: str, reports: Sequence[bytes]) -> Note:
    """Return the `score` or the `mate`, the `depth` and the `nodes`, as far as it told them."""
    newest_first = [line.partition(b" string ")[0] for line in reversed(reports)]
    scored = _numbers(_line_for(move.encode(), newest_first))
    counted = _numbers(next((line for line in newest_first if b"nodes" in line), b""))
    note = {
        "score": scored.get(b"cp"),
        "mate": scored.get(b"mate"),
        "depth": scored.get(b"depth"),
        "nodes": counted.get(b"nodes"),
    }
    return {name: value for name, value in note.items() if value is not None}


def _line_for(move: bytes, newest_first: Sequence[bytes]) -> bytes:
    """Prefer a line on the move played, since a weakened engine may not play its best one.

    Next, prefer an exact score to the bound that an unfinished search gives.
    """
    best, best_merit = b"", (False, False, False)
    for line in (line for line in newest_first if b"score" in line):
        is_played = bool((found := _FIRST_MOVE.search(line)) and found[1] == move)
        if is_played or _numbers(line).get(b"multipv", 1) == 1:
            merit = True, is_played, b"bound" not in line
            if all(merit):
                return line
            if merit > best_merit:
                best, best_merit = line, merit
    return best


def _numbers(line: bytes) -> dict[bytes, int]:
    return {name: int(value) for name, value in _NUMBER.findall(line)}
