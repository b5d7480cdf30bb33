"""Ctrl-C and SIGTERM, deferred to a moment when stopping is safe."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_GRACE_SECONDS = 5


class Interrupted(KeyboardInterrupt):
    """The run was stopped, and its folder has the games and reports so far."""

    def __init__(self, folder: Path, advice: str) -> None:
        super().__init__(advice)
        self.folder = folder


class _State(threading.local):
    since: float | None = None


_state = _State()


@contextmanager
def deferred() -> Iterator[None]:
    """Let a signal take effect only at `check`, unless it is repeated some seconds later."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def remember(*_: object) -> None:
        _state.since = _state.since or time.monotonic()
        if time.monotonic() - _state.since > _GRACE_SECONDS:
            raise KeyboardInterrupt

    before = {number: signal.signal(number, remember) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler or signal.SIG_DFL)
        _state.since = None


def check() -> None:
    if _state.since:
        raise KeyboardInterrupt
