"""Pinning a worker and the strategies that it is playing to one core.

They take turns, so they never need two. On separate cores, every move wakes a sleeping core twice,
which in a virtual machine takes several times as long as the move.
"""

import ctypes
import os
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_LOCK_NAME = "\0arena-core"


@contextmanager
def pinned_to_core() -> Iterator[None]:
    """Pin this process to a core that no other worker on the machine has, if there is one."""
    if sys.platform != "linux":
        yield
        return
    allowed, current = os.sched_getaffinity(0), ctypes.CDLL(None).sched_getcpu()
    # An abstract socket's name is a lock that other runs see too, and that ends with this process.
    with socket.socket(socket.AF_UNIX) as claim:
        for core in sorted(allowed, key=lambda core: core != current):
            with suppress(OSError):
                claim.bind(f"{_LOCK_NAME}-{core}")
                os.sched_setaffinity(0, {core})
                break
        try:
            yield
        finally:
            with suppress(OSError):
                os.sched_setaffinity(0, allowed)


def move_to_core(pid: int) -> None:
    """Give a child the affinity of this process. Each of its threads has one of its own."""
    if sys.platform == "linux":
        cores = os.sched_getaffinity(0)
        with suppress(OSError):
            for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
                os.sched_setaffinity(int(thread), cores)
