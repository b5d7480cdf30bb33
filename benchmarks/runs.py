"""Measuring Arena: whole `arena run` commands from outside, and one worker alone."""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

import arena
from arena.report.listener import ReportListener
from arena.runner import dispatch
from arena.runner.match import prepare_match
from arena.runner.workers.pool import local_pool
from arena.tournament.formats.blocks import block_of

ARENA = str(Path(sys.executable).with_name("arena"))


class Measured(NamedTuple):
    seconds: float
    games: int
    moves: int
    peak_mb: float
    """Of all the run's processes together. Like `processes`, it needs `watch`."""
    processes: int
    main_seconds: float
    """The processor time of the main process alone, which is the single writer."""


def measure(
    strategies: Sequence[str],
    games_per_pair: int,
    *options: str,
    watch: bool = False,
    settings: str = "",
) -> Measured:
    """`settings` are more lines of the table `[tournament]`."""
    with tempfile.TemporaryDirectory() as folder:
        file, out = Path(folder, "benchmark.toml"), Path(folder, "run")
        players = (
            f'[[players]]\nstrategy = "{s}"\nname = "p{n:02}"\n' for n, s in enumerate(strategies)
        )
        table = f"[tournament]\nseed = 1\ngames_per_pair = {games_per_pair}\n{settings}\n"
        file.write_text(table + "".join(players))
        started = time.perf_counter()
        with psutil.Popen(
            [ARENA, "run", str(file), "--out", str(out), "--quiet", *options],
            stdout=subprocess.DEVNULL,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024)),
        ) as run:
            watched = _watch(run) if watch else (0.0, 0, 0.0)
            if run.wait():
                raise RuntimeError("the run failed")
        seconds = time.perf_counter() - started
        results = arena.load(out)
        if results.standings["forfeits"].any():
            raise RuntimeError("a player forfeited, so the run measures something else")
        return Measured(
            seconds, results.seats["games"].sum(), results.timing["moves"].sum(), *watched
        )


def _watch(run: psutil.Process) -> tuple[float, int, float]:
    peak, seen, main_seconds = 0, set(), 0.0
    while run.status() != psutil.STATUS_ZOMBIE:
        resident = 0
        for process in [run, *run.children(recursive=True)]:
            seen.add(process.pid)
            with suppress(psutil.Error):
                resident += process.memory_info().rss
        peak, main_seconds = max(peak, resident), sum(run.cpu_times()[:2])
        time.sleep(0.25)
    return peak / 2**20, len(seen), main_seconds


def command_seconds(*command: str) -> float:
    started = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def worker_moves_a_second(
    isolation: str, games: int, player: str = "scatter", game: str | None = None
) -> float:
    """Time one worker as the runner drives it, once it has started, with nothing stored."""
    options: dict[str, Any] = {
        "seed": "long enough for no warning",
        "workers": 1,
        "isolation": isolation,
        "game": game,
    }
    spec = prepare_match("worker", (player, player), None, ReportListener(), **options)
    first, second = spec.names
    blocks = [block_of((first, second), range(n + 1, n + 201)) for n in range(0, games, 200)]
    with local_pool(spec) as workers:
        dispatch.load_check(workers, spec.names)
        started, moves = time.perf_counter(), 0
        for result in dispatch.play_blocks(workers, blocks):
            if any(record.forfeits for record in result.records):
                raise RuntimeError("a player forfeited, so the run measures something else")
            moves += sum(len(record.moves) for record in result.records)
        return moves / (time.perf_counter() - started)
