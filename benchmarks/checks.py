"""How long `arena check FILE` takes for bots that search, beside the run that it estimates."""

import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from arena.authoring.checks.tournament import check_tournament
from arena.report.listener import ReportListener

THINKERS = [f'strategy = "thinker.py"\nparams.ms = {ms}' for ms in (50, 100, 150, 200, 300)]
MCTS = ['strategy = "mcts"'] * 5
_THINKER = """\
import time
class Thinker:
    def __init__(self, ms):
        self.seconds = ms / 1000
    def choose_move(self, view, rng):
        end = time.process_time() + self.seconds
        while time.process_time() < end:
            pass
        return rng.choice(view.legal_moves)
"""


class CheckCost(NamedTuple):
    seconds: float
    share: float
    """Of the run's time, as the check estimates it."""


def check_cost(players: Sequence[str], games_per_pair: int) -> CheckCost:
    """Check a round robin of connect four. `players` are the lines of their tables."""
    settings = f'[tournament]\ngame = "openspiel:connect_four"\ngames_per_pair = {games_per_pair}\n'
    tables = (f'[[players]]\nname = "p{n}"\n{lines}\n' for n, lines in enumerate(players))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "thinker.py").write_text(_THINKER)
        (file := Path(folder, "benchmark.toml")).write_text(settings + "".join(tables))
        started = time.perf_counter()
        check = check_tournament(str(file), None, None, ReportListener())
        seconds = time.perf_counter() - started
    if not (check.estimate and check.passes(strict=False)):
        raise RuntimeError("a player is not fit, so the check measures something else")
    return CheckCost(seconds, seconds / check.estimate.seconds)
