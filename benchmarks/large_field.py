"""Many submissions that each need NumPy, on a Dask cluster of two small workers."""

import json
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import arena

_NEEDS = "Requires-Dist: numpy\n"
_STRATEGY = """import numpy
class Bot:
    def choose_move(self, view, rng):
        return view.legal_moves[numpy.random.randint(len(view.legal_moves))]
"""


def scheduler_peak_mb(submissions: int) -> float:
    """Play a game for each pair, and return the most memory that the scheduler ever held."""
    with tempfile.TemporaryDirectory() as temporary, ExitStack() as cluster:
        folder = Path(temporary)
        for number in range(submissions):
            _write_wheel(folder, f"bot{number}")
        card = folder / "scheduler.json"
        scheduler = cluster.enter_context(
            _dask(folder, "scheduler", "--port=0", "--dashboard-address=127.0.0.1:0")
        )
        options = ["--nworkers=2", "--nthreads=1", "--memory-limit=1GB"]
        cluster.enter_context(_dask(folder, "worker", *options, f"--local-directory={folder}"))
        while (folder / "scheduler.log").read_text().count("Register worker") < 2:
            time.sleep(0.1)
        results = arena.run(
            {"players": [{"package": f"{folder}/*.whl"}], "tournament": {"games_per_pair": 1}},
            scheduler=json.loads(card.read_text())["address"],
            out=folder / "run",
            quiet=True,
        )
        if len(results.standings) < submissions or results.standings["forfeits"].any():
            raise RuntimeError("a player did not play, so the run measures something else")
        status = Path(f"/proc/{scheduler}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024


@contextmanager
def _dask(folder: Path, role: str, *options: str) -> Iterator[int]:
    """Run a Dask program on loopback, and yield its process id."""
    command = [sys.executable, "-m", "dask", role, *options, "--host=127.0.0.1", "--no-dashboard"]
    command.append(f"--scheduler-file={folder / 'scheduler.json'}")
    with (folder / f"{role}.log").open("w") as log, subprocess.Popen(command, stderr=log) as dask:
        try:
            yield dask.pid
        finally:
            dask.terminate()


def _write_wheel(folder: Path, name: str) -> None:
    info = f"{name}-1.dist-info"
    members = {
        f"{name}.py": _STRATEGY,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n{_NEEDS}",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/entry_points.txt": f"[arena.strategies]\n{name} = {name}:Bot\n",
        f"{info}/RECORD": "",
    }
    with zipfile.ZipFile(folder / f"{name}-1-py3-none-any.whl", "w") as wheel:
        for member, text in members.items():
            # With no date, the wheel is the same each time, and is installed only once.
            wheel.writestr(zipfile.ZipInfo(member), text)
