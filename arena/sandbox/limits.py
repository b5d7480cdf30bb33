"""A process's limits on memory, files and threads, and how much an ended game may leave behind."""

import sys
from contextlib import suppress
from math import inf
from operator import gt
from typing import NamedTuple

from arena.text import counted

if sys.platform != "win32":
    import resource

MB = 2**20
SCRATCH_MB = 256
DESCRIPTORS = 256


class Usage(NamedTuple):
    """What a process holds, or how much more it holds than before."""

    resident_bytes: int = 0
    reserved_bytes: int = 0
    """Also the memory that it has not touched yet, such as most of a thread's stack."""
    temporary_bytes: int = 0
    descriptors: int = 0
    threads: int = 0
    active_threads: int = 0
    """Those beside the main thread that run, or will wake by themselves."""

    def since(self, before: "Usage") -> "Usage":
        return Usage(
            *[now - then if now > then else 0 for now, then in zip(self, before, strict=True)]
        )

    def describe_beyond(self, allowed: "Usage") -> str:
        """Name the first amount that is larger than `allowed`, or return `""`."""
        if not any(map(gt, self, allowed)):
            return ""
        texts = (
            f"{self.resident_bytes / MB:,.0f} MB of memory",
            f"{self.reserved_bytes / MB:,.0f} MB of reserved memory",
            f"{self.temporary_bytes / MB:,.1f} MB of temporary files",
            counted(self.descriptors, "open file"),
            counted(self.threads, "thread"),
            counted(self.active_threads, "running thread"),
        )
        return next(text for text, over in zip(texts, self.since(allowed), strict=True) if over)


def leftover_allowance(memory_mb: int) -> Usage:
    """Return what ended games may leave in a process that is kept. It is added to the limits.

    It is not zero, since a cache or a thread pool that is made on first use must not cost a new
    process for every game.
    """
    memory = memory_mb * MB // 8
    return Usage(memory, memory + 512 * MB, SCRATCH_MB * MB // 8, DESCRIPTORS // 8, 64, 0)


def resource_limits(memory_mb: int, disk_mb: int = SCRATCH_MB) -> dict[int, int]:
    """Return the limits that a child must set on itself, before it runs untrusted code."""
    extra = leftover_allowance(memory_mb)
    limits = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_FSIZE: disk_mb * MB + extra.temporary_bytes,
        resource.RLIMIT_NOFILE: DESCRIPTORS + extra.descriptors,
    }
    # Only a backstop for memory. macOS counts hundreds of gigabytes of mappings, and refuses it.
    if sys.platform == "linux":
        limits[resource.RLIMIT_DATA] = reservable_bytes(memory_mb) + extra.reserved_bytes
    return limits


def reservable_bytes(memory_mb: int) -> int:
    return (2 * memory_mb + 1024) * MB


def set_resource_limits(limits: dict[int, int]) -> None:
    """Lower this process's limits, as far as the system lets it."""
    for kind, wanted in limits.items():
        hard = resource.getrlimit(kind)[1]
        value = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        with suppress(ValueError, OSError):
            resource.setrlimit(kind, (value, value))


def inherited_limit(name: str, hard: bool = False) -> float:
    """Return the limit, such as `RLIMIT_CPU`, that a child gets from this process."""
    if sys.platform == "win32":
        return inf
    soft_limit, hard_limit = resource.getrlimit(getattr(resource, name))
    value = hard_limit if hard else soft_limit
    return inf if value == resource.RLIM_INFINITY else value
