"""What works as `python bot.py` works in the sandbox, or the log says what to do instead."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import arena
from driving import (
    SMALL,
    forfeits,
    log,
    play,
    require_sandbox,
    strategy,
    tournament,
    wheel,
    write,
)
from sandbox.ordinary_calls import CASES

pytestmark = [pytest.mark.slow, pytest.mark.processes("players", reports=False)]

REFUSED = {
    "open('notes.txt', 'w')": "write only in tempfile.gettempdir()",
    "open('t.toml').read()": "list it under files",
    "import sqlite3; sqlite3.connect('t.toml').execute('vacuum')": "list it under files",
    "import subprocess; subprocess.run(['true'])": "Use threads",
    "import multiprocessing; multiprocessing.Pool(2)": "Use threads",
    "os.fork()": "Use threads",
    "import socket; socket.socket()": "no network",
    "os.symlink('a', tempfile.mktemp())": "cannot make links",
    "import resource; resource.setrlimit(resource.RLIMIT_CPU, (9, 9))": "its own limits",
}


@pytest.fixture(autouse=True, scope="module")
def _sandbox():
    require_sandbox()


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ordinary")
    file = shutil.copy(Path(__file__).with_name("ordinary_calls.py"), folder)
    document = tournament(str(file), "random", rules=SMALL, limits={"startup_seconds": 200})
    results = arena.run(write(document, folder / "t.toml"), workers=1, isolation="sandbox")
    assert forfeits(results) == []
    return json.loads(log(results, "Bot").split("RESULT")[1].splitlines()[0])


@pytest.mark.parametrize("case", CASES)
def test_an_everyday_call_works(outcomes, case):
    assert outcomes[case] == "done", outcomes[case]


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("refusals")
    players = [strategy(f"{folder}/p{n}", move=code) for n, code in enumerate(REFUSED)]
    early = strategy(f"{folder}/early", top="open('t.toml')")
    own = strategy(f"{folder}/own", move="1 / 0")
    baseline = {"strategy": "random", "baseline": True}
    document = tournament(
        *players, early, own, baseline, format="gauntlet", games_per_pair=1, rules=SMALL
    )
    return arena.run(write(document, folder / "t.toml"), workers=1, isolation="sandbox")


@pytest.mark.parametrize(("number", "code"), list(enumerate(REFUSED)))
def test_the_log_names_the_sandbox_and_what_to_do(refusals, number, code):
    [line, *_] = [line for line in log(refusals, f"p{number}").splitlines() if "sandbox" in line]
    assert "The sandbox refused this." in line
    assert REFUSED[code] in line


def test_an_exclusion_names_the_sandbox_and_an_ordinary_bug_does_not(refusals):
    assert "refused by the sandbox" in refusals.players.set_index("player").reason["early"]
    assert "sandbox" not in log(refusals, "own")


def test_a_package_that_uv_installed_as_links_can_be_read(monkeypatch):
    path = wheel(".", "linked", {"linked/__init__.py": "ANSWER = 42"})
    site = Path("env/site-packages").resolve()
    command = [sys.executable, "-m", "uv", "pip", "install", "-q", "--no-index", "--target", site]
    options = ["--link-mode", "symlink", "--cache-dir", Path("store").resolve()]
    subprocess.run([*command, *options, "--python", sys.executable, path], check=True)
    assert (site / "linked/__init__.py").is_symlink()
    Path("store/secret").touch()
    monkeypatch.syspath_prepend(site)
    nosy = strategy("nosy", top="import linked", move="open('store/secret')")
    assert "PermissionError" in forfeits(play(nosy))[0]


@pytest.mark.parametrize(
    ("version", "code", "outcome"),
    [
        (1, "os.rename(tempfile.mkstemp()[1], tempfile.mkdtemp() + '/x')", "Use shutil.move"),
        (1, "__import__('shutil').move(tempfile.mkstemp()[1], tempfile.mkdtemp())", "done"),
        (2, "os.truncate('victim', 0)", "The sandbox refused this"),
    ],
)
def test_under_an_older_landlock(version, code, outcome):
    """The kernel treats a ruleset with the older rights as that version does."""
    Path("victim").write_text("whole")
    script = f"""
import os, tempfile
from arena.sandbox.host import substitutes
from arena.sandbox.host.faults import as_forfeit
from arena.sandbox import confinement, interpreter
confinement._landlock_version = lambda: {version}
tempfile.tempdir = tempfile.mkdtemp(dir=os.getcwd())
confinement.confine(interpreter.shared_paths(), [tempfile.tempdir])
substitutes.install(tempfile.tempdir)
try:
    {code}
    print("done")
except OSError as error:
    print(as_forfeit(error, sandboxed=True).traceback)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert outcome in done.stdout, done.stderr
    assert Path("victim").read_text() == "whole"
