"""A real scheduler and real workers, on loopback.

Each of Dask's processes takes a second or two to start, so most tests share one cluster.
"""

import importlib
import json
import os
import re
import shutil
import signal
import socket
import stat
import subprocess
import sys
import zipfile
import zlib
from contextlib import ExitStack, contextmanager
from pathlib import Path
from random import Random

import pytest

import arena
from arena.errors import ArenaError
from arena.runner.workers.cluster import shipment
from arena.runner.workers.cluster.received_files import ReceivedFiles
from classroom import code, lay_out, zipped
from driving import (
    BOTS,
    SHELL_BOT,
    SMALL,
    all_gone,
    eventually,
    family,
    forfeits,
    require_sandbox,
    require_tools,
    signal_each,
    start,
    strategy,
    submission,
    tournament,
    wheel,
    write,
)
from in_process import after_each_block, invoke
from own_games import RACE, adding, save

pytestmark = [pytest.mark.slow, pytest.mark.processes("none", reports=False)]

POOL = "arena.runner.workers.cluster.pool"  # Importing it here would slow down the quick tests.
PLAIN = (BOTS / "harmless/plain.py").read_text()


class Cluster:
    def __init__(self, stack, folders):
        self.stack, self.folders = stack, folders
        card = folders.mktemp("card") / "scheduler.json"
        self.scheduler = self.launch(
            "scheduler",
            "--port",
            "0",
            "--dashboard-address",
            "127.0.0.1:0",
            "--scheduler-file",
            card,
        )
        eventually(lambda: card.exists() and card.read_text().endswith("}"))
        self.address = json.loads(card.read_text())["address"]

    def launch(self, *arguments, **environment):
        folder = self.folders.mktemp("machine")
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"],
            cwd=folder,
            env={**os.environ, "TMPDIR": str(folder), **environment},
            stderr=self.stack.enter_context((folder / "log").open("w")),
        )
        process.folder = folder
        self.stack.callback(self.stop, process)
        return process

    def worker(self, *options, **environment):
        process = self.launch("worker", self.address, "--nthreads", "1", *options, **environment)
        eventually(lambda: "Registered to" in (process.folder / "log").read_text())
        return process

    def client(self):
        from distributed import Client

        return Client(self.address, set_as_default=False)

    @contextmanager
    def visitor(self, *options, **environment):
        """Yield one more worker. Afterward, the scheduler has forgotten it."""
        with self.client() as client:
            before = client.nthreads()
            process = self.worker("--no-nanny", *options, **environment)
            try:
                yield process
            finally:
                self.stop(process)
                eventually(lambda: client.nthreads() == before)

    @staticmethod
    def stop(process):
        if process.poll() is None:
            signal_each([process, *family(process)], signal.SIGKILL)
        process.wait()


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """A cluster with one worker, which has a nanny, as by default."""
    require_sandbox()
    with ExitStack() as stack:
        cluster = Cluster(stack, tmp_path_factory)
        cluster.files = tmp_path_factory.mktemp("files")
        cluster.steady = cluster.worker(
            "--local-directory", cluster.files, STEADY_KEY="the worker's"
        )
        yield cluster


@pytest.fixture
def empty(tmp_path_factory):
    """A cluster with no workers, for one test."""
    require_sandbox()
    with ExitStack() as stack:
        yield Cluster(stack, tmp_path_factory)


@pytest.fixture(autouse=True)
def _looking_often(monkeypatch):
    monkeypatch.setattr(f"{POOL}._POLL_SECONDS", 0.1)
    monkeypatch.setattr(f"{POOL}._PING_SECONDS", 0.2)


def test_a_worker_reads_its_own_key_and_an_outage_there_stops_the_run(dask, monkeypatch):
    """The shared worker has STEADY_KEY, and this process has another value for it."""
    monkeypatch.setenv("STEADY_KEY", "the organizer's")
    monkeypatch.setenv("ONLY_HERE", "the organizer's")
    move = "raise OSError(os.environ['STEADY_KEY'].upper())"
    player = strategy("bot", move=move) | {"network": True, "wait_seconds": 0.05}
    document = tournament(player | {"env": ["STEADY_KEY"]}, "random", games_per_pair=1)
    with pytest.raises(ArenaError, match=r"^bot raised OSError: THE WORKER'S \(bot.py"):
        arena.run(document, scheduler=dask.address)
    document = tournament(player | {"env": ["ONLY_HERE"]}, "random")
    with pytest.raises(ArenaError, match=r"The worker .* names ONLY_HERE, which the environ"):
        arena.run(document, scheduler=dask.address)


def test_a_late_worker_gets_the_code_that_was_hashed_and_killing_it_loses_no_game(dask):
    Path("bots").mkdir()
    shutil.copy(BOTS / "harmless/ponders.py", "bots")
    Path("bots/pause.txt").write_text("0.1")
    hurry = Path("hurry").resolve()
    Path("bots/paced.py").write_text(
        "import os, ponders\nclass Paced(ponders.Bot):\n    def __init__(self):\n"
        "        print(__file__)\n        pause = float(open('bots/pause.txt').read())\n"
        f"        super().__init__(idle=0 if os.path.exists({str(hurry)!r}) else pause)"
    )
    players = [
        {"strategy": "bots/paced.py", "files": ["bots/pause.txt"]},
        {"package": wheel("class", "tadpole", {"bot.py": PLAIN}, {"tadpole": "bot:Bot"})},
        str(shutil.copy(BOTS / "faulty/names_a_temporary_file.py", "bots")),
        "scatter",
    ]
    file = write(tournament(*players, games_per_pair=60, rules=SMALL))
    hurry.touch()
    expected = (arena.run(file).folder / "games.csv").read_bytes()
    hurry.unlink()

    process = start("run", file, "--scheduler", dask.address, "--out", "run")
    log = Path("run/logs/Paced.log")
    eventually(lambda: process.poll() is not None or log.exists())
    Path("bots/paced.py").write_text("1 / 0")
    with dask.visitor() as victim:
        eventually(lambda: process.poll() is not None or str(victim.folder) in log.read_text())
        children = family(victim)
        victim.kill()
    assert not arena.load("run").is_complete
    hurry.touch()
    _, errors = process.communicate()
    assert (process.returncode, "Traceback" in errors) == (0, False), errors

    assert Path("run/games.csv").read_bytes() == expected
    assert str(dask.files) in log.read_text()
    assert all_gone(children)
    assert eventually(lambda: not list(dask.files.rglob("paced.py")))


def test_a_game_in_a_file_is_sent_with_its_data_and_can_be_searched(dask):
    reads = (
        "self.goal = int((__import__('pathlib').Path(__file__).parent / 'goal.txt').read_text())"
    )
    save("5", "goal.txt")
    document = tournament("mcts(simulations=5)", "random", game=save(RACE, changes=adding(reads)))
    expected = (arena.run(document).folder / "games.csv").read_bytes()
    results = arena.run(document, scheduler=dask.address)
    assert ((results.folder / "games.csv").read_bytes(), forfeits(results)) == (expected, [])


def test_a_worker_that_does_not_match_is_named_before_play(empty, nim, install, tmp_path):
    def refusal(*players, **settings):
        file = write(tournament(*players, **settings))
        errors = invoke("run", file, "--scheduler", empty.address, status=1).stderr
        assert "The worker tcp://127.0.0.1:" in errors
        assert not Path("results").exists()
        return errors

    def forget_arena():
        del sys.modules["arena"]
        importlib.invalidate_caches()

    def pose_as_older(dask_worker):
        from distributed import versions

        other = versions.get_versions()
        other["host"]["python"], other["packages"]["dask"] = "3.9.1.final.0", "2020.1"
        dask_worker.handlers["versions"] = lambda packages=None: other

    site = install("mine", {"mine.py": PLAIN}, {"mine": "mine:Bot"})
    theirs = shutil.copytree(site, tmp_path / "theirs")
    (theirs / "mine.py").write_text(PLAIN + "# older")
    (theirs / "nim.py").write_text(nim.read_text().replace("HEAP = 21", "HEAP = 22"))
    (theirs / "arena.py").write_text('__version__ = "0.0.1"')
    worker = empty.worker("--no-nanny", PYTHONPATH=str(theirs))
    assert "it has 0.0.1 arena" in refusal("random", "scatter")

    (theirs / "arena.py").unlink()
    with empty.client() as client:
        client.run(forget_arena)
        assert 'not match: its code of "mine" (mine 1.0) differs' in refusal("mine", "scatter")
        assert "its code of the game nim differs" in refusal("random", "b=random", game="nim")
        client.run(pose_as_older)

    # No code is sent to another Python or Dask.
    functions = (worker.folder / "log").read_text().count("out-of-band function")
    assert re.search(r"Python is 3\.9 there.*dask is 2020\.1 there", refusal("random", "scatter"))
    assert (worker.folder / "log").read_text().count("out-of-band function") == functions > 0


def test_submissions_play_the_same_games_on_a_cluster_and_a_class_duels_there(dask):
    bot = code(top="import helpers", move="assert open('data/n.txt').read(); print(__file__)")
    files = {"lab/src/bot.py": bot, "lab/assets/n.txt": "1", "lab/helpers.py": ""}
    link = zipfile.ZipInfo("lab/src/data")
    link.create_system, link.external_attr = 3, (stat.S_IFLNK | 0o777) << 16
    files[link] = "../assets"
    players = {"submissions": lay_out("class", {"ann.zip": zipped(files), "bob.ipynb": ""})}
    file = write(tournament(players, "random", rules=SMALL))
    results = arena.run(file, scheduler=dask.address)
    assert (len(results.games), forfeits(results)) == (2, [])
    assert results.games.equals(arena.run(file, isolation="none", workers=1).games)
    assert str(dask.files) in (results.folder / "logs/ann.log").read_text()

    class Where:
        def choose_move(self, view):
            print(os.environ["TMPDIR"])
            return view.legal_moves[0]

    duel = arena.duel(Where, "random", max_games=2, seed=1, scheduler=dask.address)
    assert forfeits(duel.results) == []
    assert str(dask.steady.folder) in (duel.results.folder / "logs/Where.log").read_text()


def test_programs_play_the_same_games_on_a_cluster(dask, monkeypatch):
    require_tools("gcc")
    becomes_a_shell = 'int main() { execl("./sh", "sh", "bot.sh", 0); }'
    code = {"bot.c": f"#include <unistd.h>\n{becomes_a_shell}", "bot.sh": f"pwd\n{SHELL_BOT}"}
    shutil.copy(shutil.which("sh"), submission("built", code, build="gcc bot.c", command="./a.out"))
    Path("link").symlink_to(submission("bots"))
    file = write(tournament("built", {"command": ["sh", str(Path.cwd() / "link/bot.sh")]}))
    results = arena.run(file, scheduler=dask.address)
    assert (len(results.games), forfeits(results)) == (2, [])
    assert results.games.equals(arena.run(file, workers=1).games)
    assert str(dask.files) in (results.folder / "logs/built.log").read_text()

    Path("tools").mkdir()
    shutil.copy(shutil.which("sh"), "tools/frogsh")
    monkeypatch.setenv("PATH", f"{Path.cwd()}/tools{os.pathsep}{os.environ['PATH']}")
    with pytest.raises(arena.ArenaError, match='does not match: "frogsh" is not installed'):
        arena.run(tournament("built", {"command": "frogsh bots/bot.sh"}), scheduler=dask.address)


def test_with_no_workers_or_no_scheduler_a_run_stops_and_keeps_its_games(empty, monkeypatch):
    monkeypatch.setattr(f"{POOL}.CONNECT_SECONDS", 5)
    document = tournament("random", "scatter", games_per_pair=9999, rules=SMALL, isolation="none")

    def losing(lose, out):
        with after_each_block(lose), pytest.raises(arena.ArenaError) as caught:
            arena.run(document, scheduler=empty.address, out=out)
        assert "The stored games are kept" in str(caught.value)
        assert len(arena.load(out).games) >= 10

    def lose_worker_and_patience():
        worker.kill()
        monkeypatch.setattr(f"{POOL}.NO_WORKERS_SECONDS", 0.3)

    worker = empty.worker("--no-nanny")
    losing(lose_worker_and_patience, "first")
    with pytest.raises(arena.ArenaError, match=r"no workers for 0\.3 seconds"):
        arena.run(document, scheduler=empty.address)
    monkeypatch.setattr(f"{POOL}.NO_WORKERS_SECONDS", 20)
    empty.worker("--no-nanny")
    losing(empty.scheduler.kill, "second")


def test_an_unreachable_scheduler_is_an_error(monkeypatch):
    monkeypatch.setattr(f"{POOL}.CONNECT_SECONDS", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(arena.ArenaError, match="No scheduler answered"):
            arena.run(tournament("random", "scatter"), scheduler=address)


def test_a_frozen_workers_games_move_to_another_with_a_message(dask, monkeypatch, capsys):
    monkeypatch.setattr(f"{POOL}.SILENT_SECONDS", 2)
    with dask.visitor() as frozen, after_each_block(lambda: frozen.send_signal(signal.SIGSTOP)):
        for games in (200, 2):  # It freezes in the first run, and is frozen when the second starts.
            document = tournament("random", "scatter", games_per_pair=games, rules=SMALL)
            assert arena.run(document, scheduler=dask.address, isolation="none").is_complete
            assert capsys.readouterr().err.count("has not answered for 2 seconds") == 1


SPY = """import os, sys
if "arena.runner.workers.process" in " ".join(sys.orig_argv):
    from arena.players.seats import pool
    pool.memory_budget = lambda workers, _: print(workers, file=open("sharing", "a")) or 2**40
"""


def test_a_machines_workers_share_its_memory_and_its_files_which_come_in_pieces(
    dask, monkeypatch, install
):
    sent = []

    def recorded(*arguments):
        for message in shipment.messages(*arguments):
            sent.append(sum(len(piece.data) for piece in message))
            yield message

    monkeypatch.setattr("arena.runner.workers.cluster.set_up.messages", recorded)
    monkeypatch.setattr(shipment, "PIECE_BYTES", 2**16)
    install("spy", {"sitecustomize.py": SPY}, {})
    data = Random(0).randbytes(2**20)
    code = f"""import os, zlib
assert os.path.exists(__cached__)
assert zlib.crc32(open(__file__[:-2] + "bin", "rb").read()) == {zlib.crc32(data)}
{PLAIN}"""
    for name in "abc":
        wheel("class", name, {"bot.py": code, "bot.bin": data}, {name: "bot:Bot"})
    document = tournament({"package": "class/*.whl"}, rules=SMALL, workers=1)
    with dask.visitor("--local-directory", dask.files, "--nthreads", "2") as second:
        results = arena.run(document, scheduler=dask.address)
        assert eventually(lambda: not list(dask.files.glob("*/*/arena-*")))
    assert set((second.folder / "sharing").read_text().split()) == {"3"}
    assert list(results.players.status) == ["played"] * 3
    assert 2**20 < sum(sent) < 1.1 * 2**20
    assert max(sent) < 2**17


def test_what_a_worker_receives_is_in_a_folder_that_only_its_owner_may_enter(tmp_path):
    before = os.umask(0)
    try:
        files = ReceivedFiles(tmp_path, "run")
        files.add([shipment.Piece("hash", 0, b"code = 1", is_last=True)])
        files.place(shipment.Batch("/class", [shipment.FileEntry("bot.py", "hash")]))
    finally:
        os.umask(before)
    [folder] = tmp_path.iterdir()
    assert [file.read_text() for file in folder.rglob("bot.py")] == ["code = 1"]
    assert folder.stat().st_mode & 0o777 == 0o700


def test_a_format_with_stages_and_a_book_gives_the_same_games_on_a_cluster(dask):
    players = "random", "scatter", "deducer"
    heats = arena.run(tournament(*players, format="adaptive", max_games=30, rules=SMALL))
    Path("book.txt").write_text("shoot A1, shoot B2\n")
    settings = {"format": "knockout", "seeding": str(heats.folder), "openings": "book.txt"}
    cup = tournament(*players, rules=SMALL, **settings)
    local, remote = (arena.run(cup, scheduler=address) for address in (None, dask.address))
    assert local.games.equals(remote.games)
    assert local.moves().equals(moves := remote.moves())
    assert list(moves.player.isna()) == list(moves.ply <= 2)
