"""How near `arena tune` comes to a known best setting."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from benchmarks import archery
from benchmarks.runs import ARENA

GAMES = 6000


def elo_from_the_best(seed: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        plugins = Path(folder, "plugins")
        (about := plugins / "archery-1.dist-info").mkdir(parents=True)
        (about / "METADATA").write_text("Metadata-Version: 2.1\nName: archery\nVersion: 1\n")
        (about / "entry_points.txt").write_text("[arena.plugins]\narchery = archery\n")
        code = shutil.copy(archery.__file__, plugins)
        params = [f"--param={name}={low}:{high}" for name, (low, high) in archery.RANGES.items()]
        options = ["--game=archery", f"--games={GAMES}", f"--seed={seed}", "--out=run", "--quiet"]
        subprocess.run(
            [ARENA, "tune", f"{code}:Archer", *params, *options],
            cwd=folder,
            env={**os.environ, "PYTHONPATH": str(plugins)},
            stdout=subprocess.DEVNULL,
            check=True,
        )
        return -archery.elo(**json.loads(Path(folder, "run", "best.json").read_text()))
