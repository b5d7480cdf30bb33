"""Shortcuts for the tests of players, the sandbox and the authors' tools."""

import os
import random
import resource
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import pytest

from arena.cli import program
from arena.players import build_scripts
from arena.players.player import RANDOM
from arena.players.seats.in_process import InProcessSeat
from arena.players.seats.pool import SeatPool, host_config
from arena.referee.conditions import Limits
from arena.runner.workers import process
from arena.sandbox.blame import build_trace
from in_process import restoring_signals

_PARTNERS = {"random", "scatter", RANDOM}


class _PoolWithSparringPartners(SeatPool):
    def _new_seat(self, player):
        has_others = any(each.spec.strategy not in _PARTNERS for each in self._players.values())
        if not (has_others and player.spec.strategy in _PARTNERS):
            return super()._new_seat(player)
        # A short limit is meant for the other player. This process may pause to collect garbage.
        config = host_config(player, self._conditions, self._game)
        return InProcessSeat(replace(config, limits=Limits(move_seconds=60)))

    @contextmanager
    def seated(self, names):
        with ExitStack() as stack:
            kept = {"stdout": sys.stdout, "stderr": sys.stderr, "meta_path": list(sys.meta_path)}
            if self._isolation != "none":  # Otherwise the worker puts these back.
                stack.enter_context(patch.multiple(sys, **kept))
                stack.callback(random.setstate, random.getstate())
            yield stack.enter_context(super().seated(names))


@pytest.fixture(autouse=True, scope="module")
def sparring_partners():
    """Under `processes("players")`, `random` and `scatter` get no child if others play too."""
    with patch("arena.runner.workers.state.SeatPool", _PoolWithSparringPartners):
        yield


@pytest.fixture
def with_debugger(capfd):
    """Like `invoke`, but the output includes that of a debugger outside the sandbox."""

    def run(*arguments, status=0):
        capfd.readouterr()
        with restoring_signals(), pytest.raises(SystemExit) as end:
            program([*map(str, arguments)], prog_name="arena")
        done = subprocess.CompletedProcess(arguments, end.value.code, *capfd.readouterr())
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def few_tools(monkeypatch):
    """Let a build find no Java, Node or Rust, and let its trace know only these programs."""
    names = "as cat cc cp env false frogc gcc ld make sh touch true whoami"

    def programs(search_path):
        found = {name: shutil.which(name, path=search_path) for name in names.split()}
        return {name: Path(path) for name, path in found.items() if path}

    monkeypatch.setattr(build_trace, "_programs", programs)
    monkeypatch.setattr(build_scripts, "CALLED_BY_TOOLS", ())


def short_wall_clock():
    """Let a step sleep 0.6 s beyond its limit. It has no effect on a real worker."""
    return patch("arena.sandbox.process.wall_seconds", lambda limit: limit + 0.6)


def ulimit(name, value):
    """Let real workers, and so their children, start with this limit, such as `RLIMIT_CPU`."""
    lower = f"import resource; resource.setrlimit({getattr(resource, name)}, ({value}, {value}))"
    return patch.object(process, "_BOOT", f"{lower}; {process._BOOT}")


@contextmanager
def crowded_core(rivals):
    """Keep this process, and those that it starts, on one core with this many busy processes."""
    cores = os.sched_getaffinity(0)
    with ExitStack() as stack:
        stack.callback(os.sched_setaffinity, 0, cores)
        os.sched_setaffinity(0, {min(cores)})
        for _ in range(rivals):
            # Linux may share a core among sessions first, and a player has its own.
            rival = subprocess.Popen(["sh", "-c", "while :; do :; done"], start_new_session=True)
            stack.enter_context(rival)
            stack.callback(rival.kill)
        yield
