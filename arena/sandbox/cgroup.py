"""The processors and the memory that this process may use, in a container too.

The kernel's admin-guide/cgroup-v2 and cgroup-v1 describe the files.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from math import ceil
from pathlib import Path

_MOUNT = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")
_MEMINFO = Path("/proc/meminfo")
_MEMORY_LIMITS = ("memory.max", "memory.high", "memory.limit_in_bytes")


def usable_cores() -> int:
    has_affinity = hasattr(os, "sched_getaffinity")
    limits = [len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1]
    for folder in _groups("cpu"):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            if len(numbers := _numbers(folder, *names)) == 2:
                quota, period = numbers
                limits.append(ceil(quota / period))
    return min(limits)


@cache
def usable_bytes() -> int:
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for folder in _groups("memory"):
        limits += _numbers(folder, *_MEMORY_LIMITS)
    return min(limits)


def free_bytes() -> int:
    """Return how much of `usable_bytes` no process holds at the moment."""
    if sys.platform != "linux":
        import psutil

        return psutil.virtual_memory().available
    free = [usable_bytes()]
    if (kilobytes := _table(_MEMINFO).get("MemAvailable:")) is not None:
        free.append(1024 * kilobytes)
    for folder in _groups("memory"):
        if limits := _numbers(folder, *_MEMORY_LIMITS):
            stat = _table(folder / "memory.stat")
            names = ("anon", "shmem") if "anon" in stat else ("total_rss", "total_shmem")
            # The rest is mostly cached files, which the kernel drops when it needs the room.
            free.append(min(limits) - sum(stat.get(name, 0) for name in names))
    return max(min(free), 0)


def _groups(controller: str) -> Iterator[Path]:
    """Yield the folders of this process's group and of those above it, whose limits all apply.

    A container may see only its own group, mounted as the root.
    """
    try:
        lines = _MEMBERSHIP.read_text().splitlines()
    except OSError:
        return
    for line in lines:
        _, controllers, group = line.split(":", 2)
        if not controllers or controller in controllers.split(","):  # Version 2 names none.
            root = _MOUNT / controller if controllers else _MOUNT
            path = Path(group.lstrip("/"))
            yield from (root / folder for folder in (path, *path.parents))


def _numbers(folder: Path, *names: str) -> list[int]:
    """Return the numbers in these files. "max" and -1 mean no limit, and are left out."""
    words = []
    for name in names:
        with suppress(OSError):
            words += (folder / name).read_text().split()
    return [int(word) for word in words if word.isdigit()]


def _table(file: Path) -> dict[str, int]:
    """Read a file in which each line has a name and a number."""
    try:
        return {name: int(n) for name, n, *_ in map(str.split, file.read_text().splitlines())}
    except OSError:
        return {}
