"""Trouble with the machine stops the run, and a strategy cannot pretend that there is any."""

import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import Mock

import psutil
import pytest

import arena
from arena.sandbox import recycling
from arena.sandbox.blame import machine
from arena.sandbox.blame.forfeits import raise_unless_players_load_fault
from arena.sandbox.host.faults import as_forfeit
from driving import (
    SMALL,
    eventually,
    forfeits,
    match,
    play,
    require_sandbox,
    signal_each,
    strategy,
    tournament,
    with_small_disk,
    write,
)
from in_process import invoke
from shortcuts import ulimit

pytestmark = [pytest.mark.slow, pytest.mark.processes("players", reports=False)]


def is_a_strategy(process):
    return "arena.sandbox.host.main" in " ".join(process.cmdline())


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_strategy_that_is_killed_from_outside_forfeits_nothing(number):
    move = "while len(view.history) > 2 and os.path.exists('hold'): open('waiting', 'w').close()"
    players = strategy("victim", move=f"{move}; time.sleep(0.01)"), "random"
    file = write(tournament(*players, rules=SMALL, isolation="process", workers=1))
    Path("hold").touch()

    def kill():
        eventually(Path("waiting").exists)
        signal_each(psutil.Process().children(), number, only=is_a_strategy)

    with ThreadPoolExecutor() as thread:
        thread.submit(kill)
        errors = invoke("run", file, "--out", "run", status=1).stderr
    assert f"was ended by {number.name}, but that is not counted as its fault" in errors
    Path("hold").unlink()
    resumed = arena.run(file, resume="run")
    assert (len(resumed.games), forfeits(resumed)) == (2, [])


@pytest.mark.parametrize("isolation", ["sandbox", "process"])
def test_a_strategy_that_feigns_trouble_forfeits(isolation):
    require_sandbox()
    tricks = [
        "os.kill(os.getpid(), signal.SIGKILL)",
        "signal.raise_signal(signal.SIGTERM)",
        "os.killpg(0, signal.SIGKILL)",
        "os.kill(os.getpid(), signal.SIGXCPU)",
        "os.kill(-os.getpid(), signal.SIGKILL)",
        "signal.raise_signal(signal.SIGBUS)",
        "raise OSError(28, 'No space left on device')",
        "raise OSError(24, 'Too many open files')",
        'raise RuntimeError("can\'t start new thread")',
        "raise MemoryError",
    ]
    players = [strategy(f"p{number}", move=trick) for number, trick in enumerate(tricks)]
    # The first trick ends a game, so a game between two of them would show nothing more.
    baseline = {"strategy": "random", "baseline": True}
    document = tournament(*players, baseline, format="gauntlet", games_per_pair=1, rules=SMALL)
    results = arena.run(document, isolation=isolation, workers=1)
    games = results.player_games.query("opponent == 'random'")
    assert (len(games), games.forfeited.all()) == (len(tricks), True)
    assert "p0 crashed (Killed)" in forfeits(results)


@pytest.mark.parametrize(
    ("name", "value", "code", "flag"),
    [
        ("RLIMIT_CPU", 2, "while True: pass", "-t"),
        ("RLIMIT_NOFILE", 100, "[open(os.devnull) for _ in range(150)]", "-n"),
        ("RLIMIT_FSIZE", 2**23, "tempfile.TemporaryFile().write(bytes(2**24))", "-f"),
        ("RLIMIT_AS", 2**31, "__import__('mmap').mmap(-1, 2**31 - 2**20)", "-v"),
    ],
)
@pytest.mark.processes("all", reports=False)
def test_an_inherited_limit_that_is_below_the_tournaments_stops_the_run(name, value, code, flag):
    document = tournament(strategy("bot", move=code), "random", limits={"move_seconds": 20})
    command = ["run", write(document), "--out", "run", "--workers", 1]
    with ulimit(name, value):
        assert f"`ulimit {flag}`" in invoke(*command, status=1).stderr
    assert forfeits(arena.load("run")) == []


def test_a_process_is_replaced_before_it_reaches_an_inherited_limit_on_processor_time(monkeypatch):
    monkeypatch.setattr(recycling, "inherited_limit", {"RLIMIT_CPU": 0.9}.get)
    move = """
    end = time.process_time() + 0.1
    while time.process_time() < end: pass
    assert end < 0.9
    """
    results = play(strategy("bot", move=move), games=9, rules={"max_moves": 2})
    assert (len(results.games), forfeits(results)) == (9, [])


def test_a_machine_that_can_start_no_thread_excludes_nobody(monkeypatch):
    forfeit = as_forfeit(error := RuntimeError("can't start new thread"))

    def refuse(self):
        raise error

    conditions, control = match("random", "scatter").conditions, lambda: nullcontext(Mock())
    raise_unless_players_load_fault("bot", forfeit, conditions, control)
    monkeypatch.setattr(machine.threading.Thread, "start", refuse)
    with pytest.raises(arena.ArenaError, match="no more threads"):
        raise_unless_players_load_fault("bot", forfeit, conditions, control)


@pytest.mark.parametrize(
    "need",
    [
        "tempfile.TemporaryFile().write(bytes(8 * 2**20))",
        "import sqlite3; sqlite3.connect(tempfile.mktemp())"
        ".execute('create table t as select zeroblob(8000000)')",
    ],
)
def test_a_temporary_disk_that_the_opponent_has_filled_stops_the_run(need):
    hoarder = strategy("hoarder", top="open(tempfile.mktemp(), 'wb').write(bytes(36 * 2**20))")
    tidy = strategy("tidy", move=f"if len(view.history) < 2: {need}")
    write(tournament(hoarder, tidy, rules=SMALL, workers=1))
    script = 'arena run t.toml --out run; echo "status $?"'
    output = with_small_disk(40, script, TMPDIR=str(Path("disk").resolve()))
    assert "not counted as its fault: the temporary disk is full" in output
    assert output.endswith("status 1")
    assert list(arena.run("t.toml", resume="run").games.termination) == ["finished"] * 2


def test_on_a_small_temporary_disk_a_player_that_feigns_or_causes_a_shortage_forfeits():
    create = "open(tempfile.mktemp(), 'wb')"
    full = "raise OSError(28, 'No space left on device')"
    tricks = {
        "feigns": full,
        "hoards": f"os.posix_fallocate((f := {create}).fileno(), 0, 200 * 2**20); {full}",
        "sparse": f"[{create}.truncate(200 * 2**20) for _ in range(2)]; time.sleep(0.1)",
    }
    players = [strategy(name, move=trick) for name, trick in tricks.items()]
    baseline = {"strategy": "random", "baseline": True}
    write(tournament(*players, baseline, format="gauntlet", rules=SMALL, workers=1))
    with_small_disk(300, "arena run t.toml --out run", TMPDIR=str(Path("disk").resolve()))
    assert list(arena.load("run").games.termination) == ["error", "error", "memory"] * 2


def test_a_run_that_could_not_be_made_on_a_full_disk_can_be_started_again():
    write(tournament("random", "scatter", rules=SMALL, workers=1, isolation="none"))
    command = 'arena run t.toml --out disk/run >/dev/null; echo "status $?"'
    script = f"head -c 2028k /dev/zero >disk/filler; {command}; rm disk/filler; {command}"
    assert with_small_disk(2, script).endswith("status 1 status 0")


@pytest.mark.processes("all", reports=False)
def test_a_large_inherited_stack_does_not_cost_a_strategy_its_threads():
    move = "[threading.Timer(0.2, int).start() for _ in range(8)]"
    with ulimit("RLIMIT_STACK", 2**30):
        assert forfeits(play(strategy("bot", move=move), games=1, rules={"max_moves": 2})) == []


def test_a_program_that_a_strategy_starts_may_signal_its_own_group():
    move = (
        "assert __import__('subprocess').run(['timeout', '0.02', 'sleep', '5']).returncode == 124"
    )
    assert forfeits(play(strategy("bot", move=move), games=1, isolation="process")) == []
