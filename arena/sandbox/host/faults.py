"""Turning a strategy's exception into a forfeit, with its traceback and its cause."""

import errno
import importlib
import re
import traceback
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from arena.game import Termination
from arena.game.simple import search_lines
from arena.referee.seat import Cause, Forfeit
from arena.sandbox.host import advice
from arena.text import describe_error

_ARENA = Path(__file__).parents[2]
# Arena's frames are left out of a traceback, so that authors find their own.
ARENA_FRAMES = (
    *(str(_ARENA / folder) for folder in ("sandbox/host", "referee", "players/seats")),
    search_lines.__file__,
    *(str(Path(importlib.__file__).parent), "<frozen importlib"),
)
_LONGEST_MESSAGE, _LONGEST_CHAIN = 1500, 20
_CAUSES_BY_NUMBER = {
    **dict.fromkeys([errno.ENOSPC, errno.EDQUOT], Cause.NO_DISK_SPACE),
    errno.EFBIG: Cause.FILE_TOO_LARGE,
    **dict.fromkeys([errno.EMFILE, errno.ENFILE], Cause.NO_DESCRIPTOR),
    errno.ENOMEM: Cause.NO_MEMORY,
}
# For the errors that carry no number: those of SQLite, NumPy, threads and C++ libraries.
_CAUSES_BY_MESSAGE = {
    "No space left on device": Cause.NO_DISK_SPACE,
    "database or disk is full": Cause.NO_DISK_SPACE,
    "disk I/O error": Cause.NO_DISK_SPACE,
    r"^OSError: \d+ requested and \d+ written": Cause.NO_DISK_SPACE,
    "Not enough free space": Cause.NO_DISK_SPACE,
    "can't start new thread": Cause.NO_THREAD,
    "failed to map segment": Cause.NO_MEMORY,
}


def as_forfeit(error: BaseException, sandboxed: bool = False) -> Forfeit:
    """Return the forfeit for whatever a `LoadedStrategy` raised."""
    if isinstance(error, Forfeit):
        return error
    searched = search_lines.report(error)
    traceback.clear_frames(error.__traceback__)  # Frees the memory that may have run out.
    reason, text = f"raised {describe_error(error)}", _traceback(error) + searched
    if isinstance(error, MemoryError):
        return Forfeit(Termination.MEMORY, reason, text, Cause.NO_MEMORY)
    chain = list(_chain(error))
    cause = next(filter(None, map(_cause, chain)), None)
    refusal = next(filter(None, map(advice.on_refusal, chain)), "") if sandboxed else ""
    if refusal:
        return Forfeit(Termination.ERROR, reason, text + refusal, cause or Cause.REFUSED)
    with suppress(Exception):  # The advice looks at names and paths that the strategy made up.
        if why := advice.on_wrong_module(error) or advice.on_missing_file(chain):
            reason, text = f"{reason.rstrip('.')}. {why.rstrip('.')}", f"{text}{why}\n"
        else:
            text += advice.on_missing_module(error)
    return Forfeit(Termination.ERROR, reason, text, cause)


def _traceback(error: BaseException) -> str:
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [
        frame for frame in report.stack if not frame.filename.startswith(ARENA_FRAMES)
    ]
    # A long message is cut short, so that it cannot push the file and the line out of the log.
    parts = []
    for is_frame, lines in groupby(report.format(), lambda line: line.startswith('  File "')):
        text = "".join(lines)
        if not is_frame and len(text) > _LONGEST_MESSAGE:
            text = f"{text[: _LONGEST_MESSAGE - 200]} ... {text[-200:]}"
        parts.append(text)
    return "".join(parts)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """Yield an exception, and those that it was raised from."""
    for _ in range(_LONGEST_CHAIN):
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def _cause(error: BaseException) -> Cause | None:
    if isinstance(error, OSError) and isinstance(error.errno, int):
        return _CAUSES_BY_NUMBER.get(error.errno)
    message = describe_error(error)
    found = (cause for text, cause in _CAUSES_BY_MESSAGE.items() if re.search(text, message))
    return next(found, None)
