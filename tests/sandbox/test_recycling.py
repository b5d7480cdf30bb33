"""Nothing that an ended game left in a process counts against the next."""

import re
from contextlib import closing

import pytest

import arena
from arena.runner.workers.state import WorkerState
from arena.runner.workers.tasks import PlayBlock
from arena.sandbox import recycling
from arena.tournament.formats.blocks import block_of
from driving import SMALL, forfeits, log, match, play, strategy, tournament, write
from in_process import invoke
from shortcuts import ulimit

pytestmark = [pytest.mark.slow, pytest.mark.processes("players", reports=False)]

LIMITS = {"memory_mb": 96, "move_seconds": 0.25}
KEPT = "kept = []\ndef spin():\n    while True: pass"
# Each is within its limits in any one game, and beyond them within six.
SLOPPY = {
    "instance": "self.table = b'x' * 65 * 2**20",
    "cycle": "self.me, self.table = self, b'x' * 65 * 2**20",
    "memory": "kept.append(b'x' * 7 * 2**20); self.table = b'x' * 92 * 2**20",
    "untouched": "import mmap; kept.append(mmap.mmap(-1, 500 * 2**20, mmap.MAP_PRIVATE))",
    "descriptors": (
        "kept.extend(os.dup(0) for _ in range(15));"
        " self.files = [open(os.devnull) for _ in range(232)]"
    ),
    "files": (
        "open(tempfile.mktemp(), 'wb').truncate(30 * 2**20);"
        " self.file = tempfile.TemporaryFile(); self.file.truncate(220 * 2**20)"
    ),
    "idle_threads": (
        "for _ in range(40): threading.Thread(target=threading.Event().wait, daemon=True).start()"
    ),
    "timer": "threading.Timer(60, os._exit, [1]).start()",
}


def pids(results, name):
    return set(re.findall(r"pid (\d+)", log(results, name)))


@pytest.mark.parametrize("name", SLOPPY)
def test_a_sloppy_strategy_forfeits_nothing(name):
    # In a move, because a constructor that fails gets a second try in a new process.
    player = strategy(name, KEPT, move=f"if len(view.history) < 2:\n    {SLOPPY[name]}")
    results = play(player, games=6, limits={"memory_mb": 128, "move_seconds": 5})
    assert (len(results.games), forfeits(results)) == (6, [])


def test_a_thread_that_keeps_running_after_its_game_is_not_charged_to_the_next():
    end = "threading.Thread(target=spin, daemon=True).start()"
    spinner = strategy("spinner", KEPT, move="if not view.history: time.sleep(0.4)", end=end)
    results = play(spinner, games=3, limits={"move_seconds": 0.1})
    assert forfeits(results) == []
    assert "leaks 1 running thread" in log(results, "spinner")


def test_an_alarm_does_not_go_off_in_the_next_game():
    move = "if not view.history: time.sleep(0.3)"
    alarmed = strategy("alarmed", move=move, end="signal.setitimer(signal.ITIMER_REAL, 0.2)")
    assert forfeits(play(alarmed, games=3)) == []


def test_a_constructor_that_trips_over_an_earlier_games_files_gets_a_new_process():
    builder = strategy("builder", init="os.mkdir(tempfile.gettempdir() + '/work')")
    assert forfeits(play(builder)) == []


def test_an_error_that_comes_from_earlier_games_does_not_repeat():
    worn = strategy("worn", KEPT, init="kept.append(1)", move="assert len(kept) < 4")
    assert len(forfeits(play(worn, games=6))) == 1


def test_a_cache_a_pool_and_garbage_cost_no_new_process():
    top = """
    from concurrent.futures import ThreadPoolExecutor
    from functools import cache
    print("pid", os.getpid())
    pool = ThreadPoolExecutor(2)
    table = cache(lambda: b"x" * 5 * 2**20)
    """
    init = "self.me, self.big, self.own = self, table() * 5, ThreadPoolExecutor(2)"
    tidy = strategy("tidy", top, init, move="pool.submit(int).result(), self.own.submit(int)")
    results = play(tidy, games=10, limits=LIMITS)
    assert len(pids(results, "tidy")) == 1
    assert "leaks" not in log(results, "tidy")


def test_going_over_the_memory_limit_within_a_game_still_forfeits_each_game():
    hoarder = strategy("hoarder", KEPT, move="kept.append(b'x' * 85 * 2**20); time.sleep(0.1)")
    assert len(forfeits(play(hoarder, limits=LIMITS))) == 2


def test_deleted_files_that_are_still_open_count_as_temporary_files():
    code = "kept.append(tempfile.TemporaryFile()); kept[-1].truncate(200 * 2**20);" * 2
    hider = strategy("hider", KEPT, move=f"{code} time.sleep(0.1)")
    assert "more than 256 MB of temporary files" in forfeits(play(hider))[0]


def test_every_process_is_replaced_in_the_end(monkeypatch):
    strategy("bot", move="print('pid', os.getpid())")
    monkeypatch.setattr(recycling, "_MIN_GAMES", 3)
    seen = []
    for start_ups in (10**6, 0):
        monkeypatch.setattr(recycling, "_MIN_START_UPS", start_ups)
        worker = WorkerState(match("bot.py", "random"))
        with closing(worker.seat_pool):
            logs = PlayBlock(block_of(("Bot", "random"), range(1, 5))).run(worker).logs
        seen.append(len({entry.text.split()[1] for log in logs.values() for entry in log}))
    assert seen == [1, 2]


@pytest.mark.processes("all", reports=False)
def test_a_worker_is_replaced_when_strategies_inside_it_leak():
    leaky = strategy("leaky", KEPT, init="kept.extend(os.dup(0) for _ in range(40))")
    with ulimit("RLIMIT_NOFILE", 128):
        results = play(leaky, games=3, isolation="none")
    assert list(results.games.termination) == ["finished"] * 3


@pytest.mark.processes("all", reports=False)
def test_in_one_process_a_player_is_not_charged_for_its_opponents_thread():
    top = "import hashlib\ndef spin():\n    hashlib.pbkdf2_hmac('sha256', b'', b'', 10**8)"
    start = "if len(view.history) == 2: threading.Thread(target=spin, daemon=True).start()"
    players = strategy("a", top, move=start), strategy("b", move="time.sleep(0.3)")
    document = tournament(*players, games_per_pair=1, limits={"move_seconds": 0.1})
    document["rules"] = {"max_moves": 4}
    assert forfeits(arena.run(document, isolation="none")) == []


@pytest.mark.processes("all", reports=False)
def test_in_one_process_a_player_is_charged_for_its_own_pool():
    top = """
    pool = __import__("concurrent.futures").futures.ThreadPoolExecutor(1)
    def think(seconds):
        end = time.thread_time() + seconds
        while time.thread_time() < end: pass
    """
    pooled = strategy(
        "pooled", top, move="pool.submit(think, 0.2 if view.history else 0.01).result()"
    )
    results = play(pooled, games=1, limits={"move_seconds": 0.1}, isolation="none")
    assert list(results.games.termination) == ["timeout"]


@pytest.mark.parametrize(
    ("code", "finding"),
    [
        ("kept.append(os.dup(0))", "leaks 1 open file in every game"),
        ("kept.append(b'x' * 3 * 2**20)", "MB of memory in every game"),
        ("kept.extend(os.dup(0) for _ in range(40))", "leaks 40 open files, so"),
    ],
)
def test_check_warns_of_a_leak(code, finding, monkeypatch):
    strategy("bot", KEPT, init=code)
    monkeypatch.setattr("arena.authoring.checks.player._GAMES", 3)
    monkeypatch.setattr("arena.authoring.checks.tryout._repeatability", lambda _: ())
    output = invoke("check", "bot.py", "--config", write(tournament(rules=SMALL))).stdout
    [line] = [line for line in output.splitlines() if line.startswith("warning")]
    assert finding in line
