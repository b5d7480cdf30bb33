import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from arena.players.seats.pool import SeatPool
from arena.referee.plugins.games import find_game
from arena.sandbox import affinity
from arena.sandbox.affinity import pinned_to_core
from driving import match, require


@pytest.fixture(autouse=True)
def allowed(monkeypatch):
    require(sys.platform != "linux" and "only Linux can pin a process to a core")
    cores = os.sched_getaffinity(0)
    if len(cores) < 2:
        pytest.skip("with one core, pinning changes nothing")
    # Locks of its own, since other runs on this machine may hold any of the real ones.
    monkeypatch.setattr(affinity, "_LOCK_NAME", f"\0arena-test-{os.getpid()}")
    return cores


def test_a_core_is_never_claimed_twice_and_is_given_back(allowed):
    with pinned_to_core():
        [first] = os.sched_getaffinity(0)
        os.sched_setaffinity(0, allowed)
        with pinned_to_core():
            [second] = os.sched_getaffinity(0)
    assert first != second
    assert os.sched_getaffinity(0) == allowed


def test_a_strategy_follows_its_worker_from_core_to_core(allowed):
    Path("bot.py").write_text(
        "import os\nclass Bot:\n    def __init__(self):\n        print(*os.sched_getaffinity(0))\n"
        "    def choose_move(self): ..."
    )
    spec = match("bot.py", "random", isolation="process")
    with closing(SeatPool(spec.players, spec.conditions, find_game("frogfinder"), 1)) as pool:

        def cores_of_a_game():
            with pool.seated(["Bot"]) as seats:
                seats["Bot"].begin(0)
                [(_, printed)] = seats["Bot"].take_output()
                return [*os.sched_getaffinity(0)], [*map(int, printed.split())]

        [first], strategys = cores_of_a_game()
        assert strategys == [first]
        try:
            os.sched_setaffinity(0, allowed - {first})
            [second], strategys = cores_of_a_game()
        finally:
            os.sched_setaffinity(0, allowed)
        assert strategys == [second] != [first]


def test_every_thread_of_a_child_moves_with_it(allowed):
    code = "import threading as t, sys; t.Thread(target=sys.stdin.read).start(); print(flush=True)"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-S", "-c", code], **pipes) as child, pinned_to_core():
        child.stdout.readline()
        affinity.move_to_core(child.pid)
        threads = [int(task.name) for task in Path(f"/proc/{child.pid}/task").iterdir()]
        assert list(map(os.sched_getaffinity, threads)) == [os.sched_getaffinity(0)] * 2
