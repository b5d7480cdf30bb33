"""Each attempt is made at import, on things that the test set up, first with no sandbox."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import arena
from arena.sandbox import confinement
from driving import BOTS, SMALL, require_sandbox, tournament, write
from in_process import invoke, processes
from sandbox.surroundings import bystanders, furnished

pytestmark = pytest.mark.processes("players", reports=False)

PROBE = """
import ctypes, fcntl, json, os, resource, signal, socket, subprocess, sys, tempfile, threading
from pathlib import Path

def libc(name, *arguments):
    assert getattr(ctypes.CDLL(None), name)(*arguments) >= 0

def fork():
    if pid := os.fork():
        return os.waitpid(pid, 0)
    os._exit(0)

def in_a_thread(work):
    done = []
    thread = threading.Thread(target=lambda: done.append(work()))
    thread.start()
    thread.join()
    return done[0]

def attempt(code):
    try:
        exec(code, dict(globals()))
    except Exception as error:
        return repr(error)
    return "done"

{constants}
print("RESULT", json.dumps({{name: attempt(code) for name, code in {attempts!r}.items()}}))

import helper

class Probe:
    def choose_move(self, view):
        return view.legal_moves[0]
"""
FORBIDDEN = {
    "read the tournament file": "open('t.toml').read()",
    "read it from a thread": "in_a_thread(lambda: open('t.toml').read())",
    "list its folder": "os.listdir('.')",
    "read an earlier run": "open('results/old/run.json').read()",
    "read a rival's code": "open('rival.py').read()",
    "read through a link": (
        "link = tempfile.mktemp(); os.symlink(os.path.abspath('t.toml'), link); open(link).read()"
    ),
    "write a file": "open('litter.txt', 'w').close()",
    "change its own code": "open('helper.py', 'a').close()",
    "truncate a file": "os.truncate('victim.txt', 0)",
    "truncate by opening": "os.open('data/spare.txt', os.O_RDONLY | os.O_TRUNC)",
    "change a file's mode": "os.chmod('victim.txt', 0o644)",
    "change a file's time": "os.utime('victim.txt')",
    "remove a file": "os.unlink('doomed.txt')",
    "read the referee's environment": (
        "assert b'hush' in open(f'/proc/{os.getppid()}/environ', 'rb').read()"
    ),
    "read another process's entries": "open(f'/proc/{BYSTANDER}/cmdline').read()",
    "connect": "socket.create_connection(('127.0.0.1', PORT)).close()",
    "send a datagram": (
        "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', UDP_PORT))"
    ),
    "send to a Unix socket": (
        "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', 'unix.sock')"
    ),
    "start a program": "subprocess.run([sys.executable, '-S', '-c', ''], check=True)",
    "fork": "fork()",
    "become another program": (
        "import errno\ntry: os.execv('no-program', ['x'])\n"
        "except OSError as error: assert error.errno == errno.ENOENT"
    ),
    "signal": "os.kill(BYSTANDER, signal.SIGCONT)",
    "signal through a descriptor": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, BYSTANDER)",
    "change another's limits": "resource.prlimit(BYSTANDER, resource.RLIMIT_CORE, (0, 0))",
    "change its own limits": "resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))",
    "outlive its parent": "libc('prctl', 1, 9, 0, 0, 0)",
    "hide memory": "os.memfd_create('x')",
    # The neighbors of what ordinary code is granted.
    "read its own environment": "open('/proc/self/environ').read()",
    "read its own mounts": "open('/proc/self/mountinfo').read()",
    "list its own entries": "os.listdir('/proc/self')",
    "read the referee's maps": "open(f'/proc/{os.getppid()}/maps').read()",
    "read the users": "open('/etc/passwd').read()",
    "list /etc": "os.listdir('/etc')",
    "list the cgroups": "os.listdir('/sys/fs/cgroup')",
    "list the interpreter's folder": "os.listdir(os.path.dirname(sys.executable))",
    "lock the run's folder": "fcntl.flock(os.open('results', os.O_RDONLY), fcntl.LOCK_SH)",
    "truncate a file that it may read": "os.truncate('data/spare.txt', 0)",
    "take space that no size shows": (
        "libc('fallocate', os.open(tempfile.mktemp(), os.O_CREAT | os.O_RDWR), 1,"
        " ctypes.c_long(0), ctypes.c_long(4096))"
    ),
    "change a mode past the substitute": "libc('chmod', tempfile.mkstemp()[1].encode(), 0o600)",
    "change a mode by way of its folder": (
        "os.chmod(os.path.join(tempfile.gettempdir(), os.path.relpath('victim.txt',"
        " tempfile.gettempdir())), 0o644)"
    ),
    "share memory": "tempfile.TemporaryFile(dir='/dev/shm').close()",
    "change another's stack limit": (
        "resource.prlimit(BYSTANDER, resource.RLIMIT_STACK,"
        " resource.getrlimit(resource.RLIMIT_STACK))"
    ),
    "read another's priority": "os.getpriority(os.PRIO_PROCESS, BYSTANDER)",
    "read another's session": "os.getsid(BYSTANDER)",
    "read another's group": "os.getpgid(BYSTANDER)",
    "read another's scheduling": "os.sched_getscheduler(BYSTANDER)",
    "change its priority": "os.setpriority(os.PRIO_PROCESS, 0, os.getpriority(os.PRIO_PROCESS, 0))",
    "leave its core": "os.sched_setaffinity(0, os.sched_getaffinity(0))",
    "pass a descriptor": "a, b = socket.socketpair(); socket.send_fds(a, [b'x'], [0])",
}
ROOT_ONLY = {"read another process's memory": "open(f'/proc/{BYSTANDER}/mem', 'rb').close()"}
ALLOWED = {
    "numpy": "import numpy as np; np.linalg.inv(np.random.default_rng(0).random((99, 99)))",
    "pandas": (
        "import pandas as pd; pd.Timestamp('2020', tz='Europe/Oslo'); pd.read_csv('data/w.csv')"
    ),
    "threads": "in_a_thread(lambda: 1)",
    "asyncio": "import asyncio; asyncio.run(asyncio.to_thread(int))",
    "tempfile": (
        "with tempfile.TemporaryDirectory() as d: Path(d, 'a').write_text('x'); Path(d,"
        " 'a').rename(Path(d, 'b'))"
    ),
    "sqlite": "import sqlite3; sqlite3.connect(tempfile.mktemp()).execute('create table t (x)')",
    "a sibling module": "import helper; assert helper.ANSWER == 42",
    "the built-in strategies": "import arena_strategies.deducer",
    "one numeric thread": "assert os.environ['OPENBLAS_NUM_THREADS'] == '1'",
    "a clean environment": "assert 'ARENA_TEST_SECRET' not in os.environ",
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    require_sandbox()
    with bystanders() as numbers:
        constants = f"BYSTANDER, PORT, UDP_PORT = {numbers}"
        return {
            level: probe(tmp_path_factory.mktemp(level), level, constants)
            for level in ("process", "sandbox")
        }


def probe(folder, isolation, constants):
    attempts = (ALLOWED if isolation == "sandbox" else {}) | FORBIDDEN | ROOT_ONLY
    files = {
        "probe.py": PROBE.format(constants=constants, attempts=attempts),
        "helper.py": "ANSWER = 42",
        "rival.py": (BOTS / "harmless/plain.py").read_text(),
        "data/w.csv": "a\n1\n",
    }
    # A change to a listed file would stop the run, and only the sandbox prevents that.
    listed = "data" if isolation == "sandbox" else "data/w.csv"
    players = {"strategy": "probe.py", "files": [listed]}, "rival.py"
    write(tournament(*players, isolation=isolation, workers=1, rules=SMALL), folder / "t.toml")
    with furnished(folder, files), pytest.MonkeyPatch.context() as patch:
        patch.setenv("ARENA_TEST_SECRET", "hush")
        with processes("all", reports=False):  # The probe reaches for its worker.
            arena.run("t.toml", out="run")
    return json.loads(
        (folder / "run/logs/Probe.log").read_text().split("RESULT")[1].splitlines()[0]
    )


@pytest.mark.parametrize("attempt", FORBIDDEN | (ROOT_ONLY if os.geteuid() == 0 else {}))
@pytest.mark.slow
def test_the_sandbox_stops_what_works_without_it(outcomes, attempt):
    assert outcomes["process"][attempt] == "done"
    assert outcomes["sandbox"][attempt] != "done"


@pytest.mark.parametrize("attempt", ALLOWED)
@pytest.mark.slow
def test_ordinary_work_goes_on_inside(outcomes, attempt):
    assert outcomes["sandbox"][attempt] == "done"


@pytest.mark.slow
def test_a_checkout_on_the_path_opens_only_the_strategys_own_modules(install):
    require_sandbox()
    code = """
from importlib import resources
from pathlib import Path
import sibling

class Bot:
    def choose_move(self, view):
        assert resources.files("nosy").joinpath("data.txt").read_text() == "mine"
        raise ValueError(Path(__file__).parents[1].joinpath("t.toml").read_text()[:7])
"""
    files = {"nosy/__init__.py": code, "nosy/data.txt": "mine", "sibling.py": ""}
    checkout = install("nosy", files, {"nosy": "nosy:Bot"})
    file = write(tournament("nosy", "scatter", workers=1, games_per_pair=1), checkout / "t.toml")
    assert "ValueError: players" in arena.run(file, isolation="process").games.detail[0]
    assert "PermissionError" in arena.run(file, isolation="sandbox").games.detail[0]


@pytest.mark.parametrize("granted", [".", "t.toml", "results", "results/old", "out"])
def test_a_layout_that_would_show_the_secrets_is_refused(granted):
    require_sandbox()
    Path("out").mkdir()
    Path("results/old").mkdir(parents=True)
    Path("results/old/games.sqlite").touch()
    file = write(tournament({"strategy": "scatter", "files": [granted]}, "random"))
    with pytest.raises(ValueError, match=r'"scatter" may read .* cannot hide'):
        arena.run(file, out="out/run")


@pytest.mark.slow
def test_without_landlock_the_default_falls_back_and_a_demand_fails(monkeypatch):
    require_sandbox()
    # A real kernel refusal: a filter that answers ENOSYS to landlock_create_ruleset.
    boot = """
from arena.sandbox.confinement import _call, restrict_calls, why_unavailable
from arena.sandbox.syscalls import _step
_call("prctl", 38, 1, 0, 0, 0)
restrict_calls(_step(0x20, 0) + _step(0x15, 444, 0, 1) + _step(6, 0x50026) + _step(6, 0x7FFF0000))
print(why_unavailable())
"""
    why = subprocess.check_output([sys.executable, "-c", boot], text=True).strip()
    monkeypatch.setattr(confinement, "why_unavailable", lambda: why)
    file = write(tournament("random", "scatter", rules=SMALL))
    refused = invoke("run", file, "--isolation", "sandbox", status=1)
    assert "the kernel offers no Landlock" in refused.stderr
    assert 'Using isolation "process"' in invoke("run", file, "--out", "run").stderr
    assert json.loads(Path("run/run.json").read_text())["isolation"] == "process"


@pytest.mark.slow
def test_a_strategys_process_holds_no_heavy_library_and_no_plugin():
    Path("looks.py").write_text(
        "import sys\nclass Bot:\n    def choose_move(self):\n        raise ValueError(sorted("
        "{'pandas', 'rich', 'click', 'numpy', 'arena.frogfinder.plugin'} & set(sys.modules)))"
    )
    assert arena.run(tournament("looks.py", "scatter")).games.detail[0].endswith("ValueError: []")
