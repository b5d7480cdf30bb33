"""The files are laid out as the kernel's documentation describes them."""

import os
from pathlib import Path

import psutil
import pytest

from arena.sandbox import cgroup
from driving import match

GB = 2**30
LAYOUTS = {
    "version 2, with the limits on a parent": (
        "0::/user.slice/job",
        {
            "user.slice/job/cpu.max": "max 100000",
            "user.slice/job/memory.max": "max",
            "user.slice/cpu.max": "250000 100000",
            "user.slice/memory.max": GB,
            "user.slice/memory.stat": f"anon {GB // 2}\nfile {GB // 2}\nshmem {GB // 4}",
        },
    ),
    "version 1, in a container that sees its group as the root": (
        "5:memory:/docker/abc\n4:cpu,cpuacct:/docker/abc\n1:name=systemd:/a:b",
        {
            "cpu/cpu.cfs_quota_us": 300000,
            "cpu/cpu.cfs_period_us": 100000,
            "memory/memory.limit_in_bytes": GB,
            "memory/memory.stat": f"shmem 1\ntotal_rss {GB // 2}\ntotal_shmem {GB // 4}",
        },
    ),
}


@pytest.fixture
def lay_out(monkeypatch):
    def lay_out(membership, files):
        Path("membership").write_text(membership + "\n")
        for name, value in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(f"{value}\n")

    monkeypatch.setattr(cgroup, "_MOUNT", Path())
    monkeypatch.setattr(cgroup, "_MEMBERSHIP", Path("membership"))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    cgroup.usable_bytes.cache_clear()
    yield lay_out
    cgroup.usable_bytes.cache_clear()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_workers_and_memory_follow_the_cgroup(lay_out, layout):
    lay_out(*LAYOUTS[layout])
    assert match("random", "scatter", workers=None).workers == 3
    assert cgroup.usable_bytes() == GB


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("available", "free"), [(GB, GB // 4), (GB // 8, GB // 8)])
def test_free_memory_is_the_less_of_the_groups_and_the_machines(
    lay_out, monkeypatch, layout, available, free
):
    membership, files = LAYOUTS[layout]
    lay_out(membership, files | {"meminfo": f"MemFree: 1 kB\nMemAvailable: {available // 1024} kB"})
    monkeypatch.setattr(cgroup, "_MEMINFO", Path("meminfo"))
    assert cgroup.free_bytes() == free


def test_with_no_limit_they_follow_the_machine(lay_out):
    files = {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000}
    lay_out("2:cpu:/\n1:memory:/", files | {"memory/memory.limit_in_bytes": 2**63 - 4096})
    assert cgroup.usable_cores() == 64
    assert cgroup.usable_bytes() == psutil.virtual_memory().total
