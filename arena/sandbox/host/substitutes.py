"""Substitutes for harmless parts of the standard library that need what the sandbox refuses.

They protect nothing. The kernel refuses the real calls, whatever a strategy does to these.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any


def install(scratch: str) -> None:
    # Landlock cannot limit these to one folder, and `shutil.copy` and `shelve` call them.
    for name in ("chmod", "fchmod", "utime"):
        real = getattr(os, name)
        substitute = _ignored_within(scratch, real)
        setattr(os, name, substitute)
        for supported in (os.supports_fd, os.supports_follow_symlinks, os.supports_dir_fd):
            if real in supported:
                supported.add(substitute)
    with suppress(ImportError):
        import _multiprocessing

        _multiprocessing.SemLock = _ThreadSemLock
    os.environ["JOBLIB_MULTIPROCESSING"] = "0"  # So `n_jobs` runs the jobs one after another.


def _ignored_within(folder: str, real: Callable[..., None]) -> Callable[..., None]:
    @wraps(real)
    def substitute(path: Any, *arguments: Any, **options: Any) -> None:
        name = f"/proc/self/fd/{path}" if isinstance(path, int) else os.fsdecode(path)
        if not (os.path.realpath(name) + os.sep).startswith(inside):
            return real(path, *arguments, **options)
        os.lstat(name)  # A missing file is still an error.
        return None

    inside = os.path.realpath(folder) + os.sep
    return substitute


class _ThreadSemLock:
    """A `SemLock` for threads only. The real one in `multiprocessing` needs /dev/shm."""

    SEM_VALUE_MAX = 2**31 - 1
    handle = name = None

    def __init__(self, kind: int, value: int, maxvalue: int, *_: object) -> None:
        import threading

        self.kind, self.maxvalue = kind, maxvalue
        self._semaphore = threading.Semaphore(value)
        self._this_thread = threading.get_ident
        self._owner, self._held = 0, 0

    @property
    def _is_recursive(self) -> bool:
        return self.kind == 0

    def acquire(self, block: bool = True, timeout: float | None = None) -> bool:
        if not (self._is_recursive and self._is_mine()):
            if not self._semaphore.acquire(block, timeout if block else None):
                return False
            self._owner = self._this_thread()
        self._held += 1
        return True

    def release(self) -> None:
        if self._get_value() >= self.maxvalue:
            raise ValueError("semaphore or lock released too many times")
        self._held -= 1
        if not (self._is_recursive and self._held):
            self._semaphore.release()

    def __enter__(self) -> bool:
        return self.acquire()

    def __exit__(self, *_: object) -> None:
        self.release()

    def _count(self) -> int:
        return self._held

    def _is_mine(self) -> bool:
        return self._held > 0 and self._owner == self._this_thread()

    def _get_value(self) -> int:
        return self._semaphore._value

    def _is_zero(self) -> bool:
        return not self._get_value()
