"""Running commands, workers and strategies in the test's own process, which saves their start."""

import os
import pickle
import random
import signal
import sys
import tempfile
import threading
from concurrent.futures import Future
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
from click.testing import CliRunner

from arena.cli import program
from arena.players.in_process_imports import check_one_process
from arena.players.player import runnable
from arena.report import files
from arena.runner.game_trial import processes as trials
from arena.runner.game_trial.trial import try_game
from arena.runner.recording import Recorder
from arena.runner.workers import pool
from arena.runner.workers.process import WorkerProcess, _as_arena_error
from arena.runner.workers.state import WorkerState
from arena.sandbox import scratch

_REAL_POOL, _WRITE_ALL, _RUN_TRIAL = pool._LocalPool, files.write_all, trials.run_trial
_ONE_TASK_AT_A_TIME = threading.RLock()  # `arena check` has a pool in each of several threads.


@contextmanager
def restoring_signals():
    """A command takes these over for good, and later tests' processes would inherit SIG_IGN."""
    with ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, number, signal.getsignal(number))
        yield


def invoke(*arguments, status=0, input=None):
    """Like `driving.cli`, for a test of what a command says and writes.

    Use `cli` for signals, pipes, the environment, `--debug` outside the sandbox, what a new process
    must load, and to show that nothing else is printed.
    """
    with restoring_signals(), ExitStack() as stack:
        # Workers write to the descriptor, which Click does not capture.
        from_workers, standard_error = stack.enter_context(tempfile.TemporaryFile()), os.dup(2)
        stack.callback(os.close, standard_error)
        stack.callback(os.dup2, standard_error, 2)
        os.dup2(from_workers.fileno(), 2)
        if input:  # A debugger reads the descriptor.
            typed, standard_input = stack.enter_context(tempfile.TemporaryFile()), os.dup(0)
            stack.callback(os.close, standard_input)
            stack.callback(os.dup2, standard_input, 0)
            os.pwrite(typed.fileno(), input.encode() if isinstance(input, str) else input, 0)
            os.dup2(typed.fileno(), 0)
        done = CliRunner().invoke(
            program, [*map(str, arguments)], input, catch_exceptions=False, prog_name="arena"
        )
        from_workers.seek(0)
        errors = done.stderr + from_workers.read().decode(errors="replace")
    assert done.exit_code == status, done.stdout + errors
    assert "Traceback" not in errors or "--debug" in arguments, errors
    return done


@contextmanager
def processes(which, reports=True):
    """Choose the processes that a run starts. Tests use the marker of the same name.

    - "all": workers and players, as for a user.
    - "players": the worker is in this process, and each player has its real, sandboxed child.
    - "none": Python strategies are in this process too, although the run's settings and reports
      still say "sandbox". Nothing stops a strategy that loops, exits or uses too much memory.

    Without workers, a user's game is tried in this process too, and a task runs to its end
    when it is submitted. So use "all" to test signals, deadlines, or what workers do at the same
    time.

    With `reports=False`, a run writes only run.json and games.csv. The other tables and the page
    take two thirds of a small run's time.
    """

    def worker_here(spec):
        with _ONE_TASK_AT_A_TIME:  # Or it could copy another worker's folders and imports.
            return _Worker(spec, has_children=which == "players")

    worker, local_pool = {
        "all": (WorkerProcess, _REAL_POOL),
        "players": (worker_here, _Pool),
        "none": (worker_here, _Pool),
    }[which]
    with (
        patch.multiple(pool, WorkerProcess=worker, _LocalPool=local_pool),
        patch.object(trials, "run_trial", _RUN_TRIAL if which == "all" else try_game),
        patch.object(files, "write_all", _WRITE_ALL if reports else _write_no_reports),
    ):
        yield


def _write_no_reports(summary, stopped=False):
    run = summary.run
    files.write_run_json(run)
    with files.replacing(run.folder / "games.csv") as stream:
        files.write_csv(stream, run.game_columns, run.game_rows())


def after_each_block(step):
    """Return a context in which a run calls `step` each time that it has stored some games."""
    add = Recorder.add

    def add_and_step(*arguments):
        added = add(*arguments)
        step()
        return added

    return patch.object(Recorder, "add", add_and_step)


@contextmanager
def stopped_after(games):
    """Interrupt a run once it has stored this many games.

    The last games to arrive are stored without their first, as when another worker was slower.
    """
    add, stored = Recorder.add, []

    def add_or_stop(recorder, records, log):
        if len(stored) + len(records) <= games:
            stored.extend(records)
            return add(recorder, records, log)
        add(recorder, records[1:], log)
        raise KeyboardInterrupt

    with patch.object(Recorder, "add", add_or_stop):
        yield


class _Pool:
    """Counts as many workers as the run asks for, and lets the first do all the work."""

    def __init__(self, spec, workers):
        self._workers = workers
        self._submitted = 0

    def size(self):
        return len(self._workers)

    def choices(self):
        return 0

    def submit(self, task):
        future = _NumberedFuture(self._submitted)
        self._submitted += 1
        try:
            future.set_result(self._workers[0].run(task))
        except Exception as error:
            future.set_exception(_as_arena_error(error))
        return future

    def close(self):
        pass


class _NumberedFuture(Future):
    """A set of these has the same order each time that a test runs."""

    def __init__(self, number):
        super().__init__()
        self._number = number

    def __hash__(self):
        return self._number


class _Worker:
    """A real `WorkerState`, with its own copy of what a worker's process would have to itself."""

    def __init__(self, spec, has_children):
        self._spec, self._state = spec, None
        self._has_children = has_children and spec.conditions.isolation != "none"
        self._scratch = os.path.realpath(tempfile.mkdtemp(prefix="arena-"))
        self._path, self._finders, self._modules = list(sys.path), list(sys.meta_path), {}
        players = [] if self._has_children else list(runnable(spec.players))
        check_one_process(players)
        self._own_names = {name for player in players for name in _own_names(player.source)}
        homes = (each.source.home for each in players if not (each.program or each.submission))
        self._home = next(homes, Path.cwd())

    def run(self, task):
        with _ONE_TASK_AT_A_TIME, ExitStack() as stack:
            stack.enter_context(patch.object(tempfile, "tempdir", self._scratch))
            if not self._has_children:
                stack.enter_context(self._hosting_strategies())
            self._state = self._state or WorkerState(through_a_pipe(self._spec))
            if not self._has_children:
                stack.enter_context(patch.object(self._state.seat_pool, "_isolation", "none"))
            return through_a_pipe(through_a_pipe(task).run(self._state))

    @contextmanager
    def _hosting_strategies(self):
        with ExitStack() as stack:
            stack.enter_context(chdir(self._home))
            stack.enter_context(patch.multiple(sys, stdout=sys.stdout, stderr=sys.stderr))
            stack.callback(random.setstate, random.getstate())
            stack.callback(np.random.set_state, np.random.get_state())
            self._swap_imports()
            stack.callback(self._swap_imports)
            yield

    def _swap_imports(self):
        names = [name for name in self._own_names if name in sys.modules]
        if packages := tuple(f"{n}." for n in names if hasattr(sys.modules[n], "__path__")):
            names += [name for name in list(sys.modules) if name.startswith(packages)]
        modules, self._modules = self._modules, {name: sys.modules.pop(name) for name in names}
        sys.modules |= modules
        sys.path, self._path = self._path, sys.path
        sys.meta_path, self._finders = self._finders, sys.meta_path

    def close(self):
        if self._state:
            self._state.seat_pool.close()
        scratch.remove(self._scratch)


def _own_names(source):
    """Name a player's top-level modules, except those that this process uses too."""
    places = {**source.namespaces, **source.modules}
    if source.library:
        places |= {path.stem: path for path in Path(source.library).iterdir()}
    for name, place in places.items():
        file = getattr(sys.modules.get(name), "__file__", None)
        is_shared = name == "arena_strategies" or (file and Path(file).is_relative_to(place))
        if "." not in name and not is_shared:
            yield name


def through_a_pipe(value):
    return pickle.loads(pickle.dumps(value))
