"""`arena replay --debug` for a Python strategy: starting the debugger's process, and ending it."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

from arena.authoring.debugging import processes
from arena.players.seats.child import readable_paths
from arena.sandbox import interpreter
from arena.sandbox.host.debugger import Job
from arena.sandbox.host.script import Script
from arena.sandbox.host.stacks import where_stuck
from arena.sandbox.host.strategy import HostConfig
from arena.sandbox.limits import resource_limits
from arena.text import printable

_TICK_SECONDS, _SECONDS_TO_END = 0.1, 1
_REPORT_BYTES = 2**18


def run_strategy(script: Script, config: HostConfig, profile: bool, confined: bool) -> int:
    """Feed it the game, with the debugger on the terminal. Return an exit status."""
    # The folder is not the strategy's temporary one, so in the sandbox it can open neither file.
    with tempfile.TemporaryDirectory(prefix="arena-debug-") as folder:
        job_file, report = Path(folder, "job"), Path(folder, "report")
        sandbox = None
        if confined:
            sandbox = resource_limits(config.limits.memory_mb), readable_paths(config)
        job = Job(config, script, profile, report, os.getpid(), sandbox)
        job_file.write_bytes(pickle.dumps(job))
        report.touch()
        start = processes.confined if confined else processes.unconfined
        command = [*interpreter.command("arena.sandbox.host.debugger"), str(job_file)]
        with start(command, cwd=config.source.home) as process:
            # Ctrl-C is for the debugger, which gets it by itself only if it has the terminal.
            signal.signal(signal.SIGINT, lambda n, _: process.send_signal(n) if confined else None)
            stuck = _wait(process, report)
    if stuck:
        print(printable(stuck), end="", file=sys.stderr)
        return 1
    return process.returncode if process.returncode in (0, 130) else 1


def _wait(process: "subprocess.Popen[bytes]", report: Path) -> str:
    """Wait for its end, or else for its watchdog, and then return where it is stuck."""
    while not _has_ended(process, _TICK_SECONDS):
        if _read(report)[1]:
            _has_ended(process, _TICK_SECONDS)  # The dump may not be whole yet.
            step, dump = _read(report)
            if not dump:  # The step has ended after all.
                continue
            place = where_stuck(dump, partial(_dump_again, process, report))
            if os.name == "posix":  # As at Ctrl-C, it prints the profile so far.
                process.send_signal(signal.SIGINT)
                _has_ended(process, _SECONDS_TO_END)
            return f"{step}\n{place}"
    return ""


def _dump_again(process: "subprocess.Popen[bytes]", report: Path) -> bytes:
    earlier = _read(report)[1]
    if os.name == "posix":
        process.send_signal(signal.SIGUSR2)
        _has_ended(process, _TICK_SECONDS)
    return _read(report)[1].removeprefix(earlier)


def _has_ended(process: "subprocess.Popen[bytes]", seconds: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    return process.returncode is not None


def _read(report: Path) -> tuple[str, bytes]:
    with report.open("rb") as file:
        step, _, dump = file.read(_REPORT_BYTES).partition(b"\n")
    return step.decode(errors="replace"), dump
