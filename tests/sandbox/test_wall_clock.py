"""Wall time: a busy machine's is excused, and a sleeping strategy's is reported."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import nullcontext

import pandas as pd
import pytest

import arena
from arena.authoring.checks.player import check_player
from arena.authoring.checks.tryout import Level
from arena.report.listener import ReportListener
from arena.sandbox.meter import LinuxMeter
from arena.sandbox.wall_clock import WallClock, wall_seconds
from driving import ROOT, flat, log, play, require, strategy, tournament, write
from in_process import invoke
from shortcuts import short_wall_clock

pytestmark = [pytest.mark.slow, pytest.mark.processes("players", reports=False)]

THREAD_AFTER_THREAD = """
import os, threading, time
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
def think():
    end = time.thread_time() + {}
    while time.thread_time() < end: pass
print(flush=True)
while True:
    thread = threading.Thread(target=think)
    thread.start()
    thread.join()
"""


@pytest.mark.alone
@pytest.mark.parametrize("thread_seconds", [0.002, 60])
def test_queueing_for_a_processor_is_not_on_the_wall_clock(thread_seconds):
    require(sys.platform != "linux" and "only Linux tells whether a thread is queueing")
    code = THREAD_AFTER_THREAD.format(thread_seconds)
    thinker = subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE)
    thinker.stdout.readline()
    crowd = [thinker, *(subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(10))]
    try:
        for process in crowd:
            os.sched_setaffinity(process.pid, {min(os.sched_getaffinity(0))})
        clock, end = WallClock(LinuxMeter(thinker.pid)), time.monotonic() + 1.1
        while time.monotonic() < end:
            time.sleep(0.01)
            clock.tick()
        assert clock.seconds < 0.6
    finally:
        for process in crowd:
            process.kill()
            process.communicate()


def test_a_step_may_take_four_times_its_limit_and_two_seconds_more():
    assert (wall_seconds(0.5), wall_seconds(10)) == (4, 42)


@pytest.mark.parametrize(
    ("isolation", "games"),
    [
        pytest.param("process", 2, marks=pytest.mark.processes("all")),  # Each worker notices it.
        pytest.param("none", 1, marks=pytest.mark.processes("none")),
    ],
)
def test_a_sleeper_is_named_once_and_its_wall_time_is_reported(isolation, games):
    players = strategy("sleeper", move="time.sleep(0.7)"), "random"
    file = write(
        tournament(
            *players, rules={"max_moves": 4}, isolation=isolation, workers=2, games_per_pair=games
        )
    )
    done = invoke("run", file, "--quiet", "--out", "run")
    assert re.fullmatch(r"sleeper slows the run: it slept or blocked for 1\.\d s .*\n", done.stderr)
    assert re.findall(r"(\w+) slows the run: its mean move", flat(done.stdout)) == ["sleeper"]
    timing = pd.read_csv("run/timing.csv", index_col="player")
    assert timing.mean_wall_seconds["sleeper"] > 0.5 > 0.1 > timing.mean_seconds["sleeper"]


def test_check_names_a_sleeper():
    strategy("bot", move="time.sleep(0.2)")
    config = write(tournament(rules={"max_moves": 4}))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("arena.authoring.checks.tryout._ENOUGH_SECONDS", 0)
        patch.setattr("arena.runner.workers.state._NOTABLE_IDLE_SECONDS", 0.1)
        tryout = check_player("bot.py", "1", config, None, ReportListener()).tryout
    assert [f.text[:13] for f in tryout.findings if f.level is Level.WARNING] == ["slows the run"]
    assert len(tryout.records) == 1


@pytest.mark.parametrize("code", ["time.sleep(99)", "time.sleep(1.3)", "while True: pass"])
def test_a_game_over_that_keeps_taking_too_long_is_no_longer_called(code, capsys):
    stuck = strategy("stuck", end=f"print('called')\n{code}")
    with short_wall_clock() if "99" in code else nullcontext():
        results = play(stuck, games=4, limits={"move_seconds": 0.05})
    assert list(results.games.termination) == ["finished"] * 4
    assert log(results, "stuck").count("] called") == 2
    assert capsys.readouterr().err.count("stuck keeps taking too long in game_over") == 1


@pytest.mark.processes("players", reports=False)
def test_a_run_without_wall_times_has_none_and_gains_them_when_it_is_resumed():
    shutil.copytree(ROOT / "tests/golden/inputs", ".", dirs_exist_ok=True)
    old = shutil.copytree(ROOT / "tests/stores/format-1-unfinished", "old")
    assert arena.load(old).timing.mean_wall_seconds.isna().all()
    assert (arena.run("frogfinder.toml", resume=old).timing.mean_wall_seconds > 0).all()
