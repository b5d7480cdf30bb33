"""Asking a network player again when its service fails, in its own process.

So the strategy keeps what it remembers of the game, and no earlier move is paid for twice.
"""

import random
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from arena.referee.notes import NotPlain
from arena.sandbox.host.generators import saved_generators
from arena.text import describe_error

TRIES = 7
_SPARE_SECONDS = 5
_SURE_BUGS = (NameError, ImportError, NotPlain)  # Another try would only cost money.


class _TooLate(BaseException):
    """It is no `Exception`, so that it passes through a client library's own retries."""


def pauses(wait_seconds: float) -> list[float]:
    """By default, the pauses add up to about a minute, since most rate limits are per minute."""
    return [wait_seconds / 2**halvings for halvings in range(TRIES, 1, -1)]


def longest_answer(wait_seconds: float) -> float:
    """Return the time after which a process must be stuck where no signal can interrupt it."""
    return TRIES * wait_seconds + sum(pauses(wait_seconds)) + _SPARE_SECONDS


def patiently(
    choose: Callable[[Any, random.Random], Any], wait_seconds: float, view: Any, rng: random.Random
) -> Any:
    """Return the first answer that comes in time, or raise the last try's error."""
    restore_generators = saved_generators(rng)
    for pause in pauses(wait_seconds):
        try:
            with _time_limit(wait_seconds):
                return choose(view, rng)
        except _SURE_BUGS:
            raise
        except Exception as error:
            print(f"[arena] {describe_error(error)}. Trying again in {pause:.2g} s.")
        time.sleep(pause)
        restore_generators()  # A failed try must not change the game.
    with _time_limit(wait_seconds):
        return choose(view, rng)


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield  # There is no signal to use, so the strategy must keep to `time_limit` by itself.
        return

    def interrupt(*_: object) -> None:
        raise _TooLate

    previous = signal.signal(signal.SIGALRM, interrupt)
    try:
        try:
            signal.setitimer(signal.ITIMER_REAL, seconds)
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    except _TooLate as late:
        error = TimeoutError(f"no answer within wait_seconds = {seconds:g}")
        raise error.with_traceback(late.__traceback__) from None
    finally:
        signal.signal(signal.SIGALRM, previous)
