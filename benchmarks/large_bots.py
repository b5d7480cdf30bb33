"""How often bots that hold much memory are imported, on a machine of a given size."""

import os
import tempfile
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from benchmarks.runs import measure

_STRATEGY = """\
from arena_strategies.scatter import Scatter
WEIGHTS = b"w" * ({megabytes} * 2**20)
with open({tally!r}, "a") as tally:
    tally.write("i")
class Bot(Scatter):
    pass
"""
# Python runs `sitecustomize` in the main process and in each worker. A cgroup would need root.
_SMALLER_MACHINE = """\
import os
real = os.sysconf
pages = {megabytes} * 2**20 // real("SC_PAGE_SIZE")
os.sysconf = lambda name: pages if name == "SC_PHYS_PAGES" else real(name)
"""


class Cost(NamedTuple):
    imports: int
    peak_mb: float
    seconds: float


def large_bots_cost(
    workers: int,
    machine_mb: int | None = None,
    *,
    bots: int = 10,
    bot_mb: int = 380,
    games_per_pair: int = 2,
    settings: str = "",
) -> Cost:
    """With `machine_mb`, Arena is told that the machine has no more memory than that."""
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.dict(os.environ, PYTHONPATH=folder),
    ):
        bot, tally = Path(folder, "large.py"), Path(folder, "tally")
        bot.write_text(_STRATEGY.format(megabytes=bot_mb, tally=str(tally)))
        if machine_mb:
            startup = _SMALLER_MACHINE.format(megabytes=machine_mb)
            Path(folder, "sitecustomize.py").write_text(startup)
        options = f"--workers={workers}", "--isolation=process"  # So that it can write the tally.
        run = measure(
            [f"{bot}:Bot"] * bots, games_per_pair, *options, watch=True, settings=settings
        )
        return Cost(len(tally.read_text()), run.peak_mb, run.seconds)
