"""Naming a place in a game's code, for messages."""

import inspect
from contextlib import suppress
from pathlib import Path
from traceback import FrameSummary, extract_tb, walk_tb
from typing import Any

from arena.text import describe_error


def place_of(definition: type, member: str = "") -> str:
    """Return `reversi.py, line 12` for a class's method, or else for the class."""
    method: Any = getattr(definition, member, None)
    if code := getattr(inspect.unwrap(getattr(method, "fget", method)), "__code__", None):
        return place(code.co_filename, code.co_firstlineno)
    with suppress(OSError, TypeError):  # A class from a notebook has no file.
        return place(inspect.getfile(definition), inspect.getsourcelines(definition)[1])
    return f"The game {definition.__name__}"


def place(file: str, line: int | None) -> str:
    return f"{Path(file).name}, line {line}"


def last_frame_in(module: str, error: BaseException) -> FrameSummary | None:
    """Return where an exception was last in the package of this module, unless that is Arena."""
    package, trace = module.partition(".")[0], error.__traceback__
    own = [
        summary
        for (frame, _), summary in zip(walk_tb(trace), extract_tb(trace), strict=False)
        if str(frame.f_globals.get("__name__")).partition(".")[0] == package != "arena"
    ]
    return own[-1] if own else None


def explained(module: str, error: BaseException, when: str = "") -> str:
    """Describe an exception with the game's line that led to it. Return nothing if none did."""
    if not (frame := last_frame_in(module, error)):
        return ""
    where = place(frame.filename, frame.lineno)
    text = f"{where}: the game failed{when}, with {describe_error(error)}"
    return f"{text}\n    {frame.line}" if frame.line else text
