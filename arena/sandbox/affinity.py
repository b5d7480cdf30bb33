"""Keeping a worker and the strategies that it is playing on one core.

They take turns, so they never need two. Apart, every move wakes a sleeping core twice, which
in a virtual machine takes several times as long as the move.
"""

import ctypes
import os
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def pinned_to_core() -> Iterator[None]:
    """Keep this process on a core that no other worker on the machine has, if there is one."""
    if sys.platform != "linux":
        yield
        return
    allowed, current = os.sched_getaffinity(0), ctypes.CDLL(None).sched_getcpu()
    # An abstract socket's name is a lock that other runs see too, and that dies with us.
    with socket.socket(socket.AF_UNIX) as claim:
        for core in sorted(allowed, key=lambda core: core != current):
            with suppress(OSError):
                claim.bind(f"\0arena-core-{core}")
                os.sched_setaffinity(0, {core})
                break
        try:
            yield
        finally:
            with suppress(OSError):
                os.sched_setaffinity(0, allowed)


def move_to_core(pid: int) -> None:
    """Have a child run where this process runs."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setaffinity(pid, os.sched_getaffinity(0))
