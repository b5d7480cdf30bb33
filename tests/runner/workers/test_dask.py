"""A real scheduler and real workers, on loopback."""

import json
import os
import shutil
import signal
import socket
import stat
import subprocess
import sys
import zipfile
import zlib
from contextlib import ExitStack
from pathlib import Path
from random import Random

import pytest

import arena
from arena.runner.workers.cluster import pool as dask_pool
from arena.runner.workers.cluster import set_up, shipment
from arena.runner.workers.cluster.received_files import ReceivedFiles
from classroom import code, lay_out, zipped
from driving import (
    BOTS,
    ROOT,
    SHELL_BOT,
    SMALL,
    all_gone,
    cli,
    eventually,
    family,
    forfeits,
    package_files,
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

pytestmark = pytest.mark.slow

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

    @staticmethod
    def stop(process):
        if process.poll() is None:
            signal_each([process, *family(process)], signal.SIGKILL)
        process.wait()


@pytest.fixture
def dask(tmp_path_factory):
    require_sandbox()
    with ExitStack() as stack:
        yield Cluster(stack, tmp_path_factory)


def test_killing_a_worker_loses_and_doubles_no_game(dask):
    survivor, victim = dask.worker(), dask.worker("--no-nanny")
    Path("bots").mkdir()
    shutil.copy(BOTS / "harmless/ponders.py", "bots")
    Path("bots/pause.txt").write_text("0.005")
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
    process = start("run", file, "--scheduler", dask.address, "--out", "run")
    log = Path("run/logs/Paced.log")
    eventually(
        lambda: (
            process.poll() is not None or (log.exists() and str(victim.folder) in log.read_text())
        )
    )
    children = family(victim)
    victim.kill()
    assert not arena.load("run").is_complete
    hurry.touch()
    _, errors = process.communicate(timeout=120)
    assert (process.returncode, "Traceback" in errors) == (0, False), errors

    assert Path("run/games.csv").read_bytes() == (arena.run(file).folder / "games.csv").read_bytes()
    assert str(survivor.folder) in log.read_text()
    assert all_gone(children)
    assert eventually(lambda: not list(survivor.folder.rglob("paced.py")))


def test_a_worker_that_does_not_match_is_named_before_play(dask, install, tmp_path):
    install("mine", {"mine.py": PLAIN}, {"mine": "mine:Bot"})
    for path, text in package_files(
        "mine", {"mine.py": PLAIN + "# older"}, {"mine": "mine:Bot"}
    ).items():
        Path("older", path).parent.mkdir(parents=True, exist_ok=True)
        Path("older", path).write_text(text)
    dask.worker("--no-nanny", PYTHONPATH=str(tmp_path / "older"))
    command = ["run", write(tournament("mine", "scatter")), "--scheduler", dask.address]
    errors = cli(*command, status=1).stderr
    assert 'does not match: its code of "mine" (mine 1.0) differs' in errors
    assert "The worker tcp://127.0.0.1:" in errors

    shutil.copytree(ROOT / "arena", "ancient/arena")
    Path("ancient/arena/__init__.py").write_text('__version__ = "0.0.1"')
    dask.worker("--no-nanny", PYTHONPATH=str(tmp_path / "ancient"))
    assert "it has 0.0.1 arena" in cli(*command, status=1).stderr
    assert not Path("results").exists()


def test_a_book_needs_no_file_on_a_worker_but_the_games_code_must_match(dask, nim, tmp_path):
    dask.worker("--no-nanny")
    Path("book.txt").write_text("1, 2, 3\n3, 3\n")
    file = write(
        tournament("random", "b=random", game="nim", openings="book.txt", games_per_pair=4)
    )
    moves = arena.run(file, scheduler=dask.address).moves()
    assert moves.equals(arena.run(file, workers=1).moves())
    assert moves.player.isna().sum() == 10

    other = shutil.copytree(nim.parent, tmp_path / "other")
    (other / "nim.py").write_text(nim.read_text().replace("HEAP = 21", "HEAP = 22"))
    dask.worker("--no-nanny", PYTHONPATH=str(other))
    with pytest.raises(arena.ArenaError, match="its code of the game nim differs"):
        arena.run(file, scheduler=dask.address)


def test_submissions_play_the_same_games_on_a_cluster_and_a_class_duels_there(dask):
    worker = dask.worker()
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
    assert str(worker.folder) in (results.folder / "logs/ann.log").read_text()

    class Where:
        def choose_move(self, view):
            print(os.environ["TMPDIR"])
            return view.legal_moves[0]

    duel = arena.duel(Where, "random", max_games=2, seed=1, scheduler=dask.address)
    assert forfeits(duel.results) == []
    assert str(worker.folder) in (duel.results.folder / "logs/Where.log").read_text()


def test_programs_play_the_same_games_on_a_cluster(dask, monkeypatch):
    require_tools("gcc")
    worker = dask.worker("--no-nanny")
    becomes_a_shell = 'int main() { execl("./sh", "sh", "bot.sh", 0); }'
    code = {"bot.c": f"#include <unistd.h>\n{becomes_a_shell}", "bot.sh": f"pwd\n{SHELL_BOT}"}
    shutil.copy(shutil.which("sh"), submission("built", code, build="gcc bot.c", command="./a.out"))
    Path("link").symlink_to(submission("bots"))
    file = write(tournament("built", {"command": ["sh", str(Path.cwd() / "link/bot.sh")]}))
    results = arena.run(file, scheduler=dask.address)
    assert (len(results.games), forfeits(results)) == (2, [])
    assert results.games.equals(arena.run(file, workers=1).games)
    assert str(worker.folder) in (results.folder / "logs/built.log").read_text()

    Path("tools").mkdir()
    shutil.copy(shutil.which("sh"), "tools/frogsh")
    monkeypatch.setenv("PATH", f"{Path.cwd()}/tools{os.pathsep}{os.environ['PATH']}")
    with pytest.raises(arena.ArenaError, match='does not match: "frogsh" is not installed'):
        arena.run(tournament("built", {"command": "frogsh bots/bot.sh"}), scheduler=dask.address)


def test_a_cluster_with_no_workers_is_an_error(dask, monkeypatch):
    monkeypatch.setattr(dask_pool, "NO_WORKERS_SECONDS", 1)
    with pytest.raises(arena.ArenaError, match="no workers for 1 seconds"):
        arena.run(tournament("random", "scatter"), scheduler=dask.address)


@pytest.mark.parametrize("lost", ["worker", "scheduler"])
def test_losing_the_cluster_stops_the_run_and_keeps_its_games(dask, monkeypatch, install, lost):
    monkeypatch.setattr(dask_pool, "NO_WORKERS_SECONDS", 1)
    monkeypatch.setattr(dask_pool, "CONNECT_SECONDS", 5)
    worker = dask.worker("--no-nanny")
    pid = (worker if lost == "worker" else dask.scheduler).pid
    hook = (
        "import arena, os\n@arena.hookimpl\ndef arena_game_finished(record):\n   "
        f" os.kill({pid}, 9)"
    )
    install("axe", {"axe.py": hook}, {"axe": "axe"}, group="arena.plugins")
    with pytest.raises(arena.ArenaError, match="The stored games are kept"):
        arena.run(
            tournament("random", "scatter", games_per_pair=9999), scheduler=dask.address, out="run"
        )
    assert len(arena.load("run").games) >= 10


def test_an_unreachable_scheduler_is_an_error(monkeypatch):
    monkeypatch.setattr(dask_pool, "CONNECT_SECONDS", 1)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(arena.ArenaError, match="No scheduler answered"):
            arena.run(tournament("random", "scatter"), scheduler=address)


def test_a_frozen_workers_games_move_to_another_with_a_message(dask, monkeypatch, install, capsys):
    monkeypatch.setattr(dask_pool, "SILENT_SECONDS", 2)
    frozen, _ = dask.worker("--no-nanny"), dask.worker("--no-nanny")
    hook = "import arena, os, signal\n@arena.hookimpl\ndef arena_game_finished(record):\n"
    hook += f"    os.kill({frozen.pid}, signal.SIGSTOP)"
    install("ice", {"ice.py": hook}, {"ice": "ice"}, group="arena.plugins")
    for games in (900, 2):  # It freezes during the first run, and is frozen when the second starts.
        document = tournament("random", "scatter", games_per_pair=games, rules=SMALL)
        assert arena.run(document, scheduler=dask.address).is_complete
        assert capsys.readouterr().err.count("has not answered for 2 seconds") == 1


def test_another_python_or_dask_is_named_before_any_code_is_sent(dask, tmp_path):
    preload = tmp_path / "older.py"
    preload.write_text(
        "from distributed import versions\n"
        "def dask_setup(worker):\n"
        "    other = versions.get_versions()\n"
        "    other['host']['python'], other['packages']['dask'] = '3.9.1.final.0', '2020.1'\n"
        "    worker.handlers['versions'] = lambda packages=None: other\n"
    )
    worker = dask.worker("--no-nanny", "--preload", preload)
    with pytest.raises(arena.ArenaError, match=r"Python is 3\.9 there.*dask is 2020\.1 there"):
        arena.run(tournament("random", "scatter"), scheduler=dask.address)
    assert "out-of-band function" not in (worker.folder / "log").read_text()


def test_files_go_once_for_each_machine_in_pieces_and_get_bytecode(dask, monkeypatch, tmp_path):
    sent = []

    def recorded(*arguments):
        for message in shipment.messages(*arguments):
            sent.append(sum(len(piece.data) for piece in message))
            yield message

    monkeypatch.setattr(set_up, "messages", recorded)
    monkeypatch.setattr(shipment, "PIECE_BYTES", 2**16)
    for _ in range(2):
        dask.worker("--no-nanny", "--local-directory", tmp_path / "shared")
    data = Random(0).randbytes(2**20)
    code = f"""import os, zlib
assert os.path.exists(__cached__)
assert zlib.crc32(open(__file__[:-2] + "bin", "rb").read()) == {zlib.crc32(data)}
{PLAIN}"""
    for name in "abc":
        wheel("class", name, {"bot.py": code, "bot.bin": data}, {name: "bot:Bot"})
    results = arena.run(tournament({"package": "class/*.whl"}, rules=SMALL), scheduler=dask.address)
    assert list(results.players.status) == ["played"] * 3
    assert 2**20 < sum(sent) < 1.1 * 2**20
    assert max(sent) < 2**17
    assert eventually(lambda: not list(tmp_path.glob("shared/*/*/arena-*")))


def test_what_a_worker_receives_is_in_a_folder_that_only_its_owner_may_enter(tmp_path):
    before = os.umask(0)
    try:
        files = ReceivedFiles(tmp_path, "run")
        files.add([shipment.Piece("hash", 0, b"code = 1", is_last=True)])
        files.place(shipment.Batch("/class", [shipment.Entry("bot.py", "hash")]))
    finally:
        os.umask(before)
    [folder] = tmp_path.iterdir()
    assert [file.read_text() for file in folder.rglob("bot.py")] == ["code = 1"]
    assert folder.stat().st_mode & 0o777 == 0o700


def test_a_machines_memory_is_shared_among_its_own_workers_not_the_organizers(dask, install):
    install(
        "spy",
        {
            "sitecustomize.py": """import os, sys
if "arena.runner.workers.process" in " ".join(sys.orig_argv):
    from arena.players.seats import pool
    pool.memory_budget = lambda workers, _: print(workers, file=open("sharing", "a")) or 2**40
"""
        },
        {},
    )
    worker = dask.worker("--nthreads", "3")
    arena.run(tournament("random", "scatter", rules=SMALL), scheduler=dask.address, workers=1)
    assert set((worker.folder / "sharing").read_text().split()) == {"3"}


def test_a_worker_that_joins_late_gets_the_code_that_was_hashed(dask):
    dask.worker("--no-nanny")
    Path("bots").mkdir()
    player = strategy("bots/paced", "print(__file__)", move="time.sleep(0.01)")
    file = write(tournament(player, "scatter", games_per_pair=10**5, rules=SMALL))
    process = start("run", file, "--scheduler", dask.address, "--out", "run")
    log = Path("run/logs/paced.log")
    eventually(log.exists)
    Path("bots/paced.py").write_text("1 / 0")
    late = dask.worker("--no-nanny")
    eventually(lambda: process.poll() is not None or str(late.folder) in log.read_text())
    process.terminate()
    errors = process.communicate()[1]
    assert (process.returncode, forfeits(arena.load("run"))) == (130, []), errors
    assert "Traceback" not in errors


def test_a_format_with_stages_gives_the_same_games_on_a_cluster(dask):
    dask.worker()
    players = "random", "scatter", "deducer"
    first = tournament(*players, format="adaptive", max_games=150, rules=SMALL)
    heats = arena.run(first, isolation="none", workers=1)
    cup = tournament(*players, format="knockout", seeding=str(heats.folder), rules=SMALL)
    local, remote = (arena.run(cup, scheduler=address) for address in (None, dask.address))
    assert local.games.equals(remote.games)
