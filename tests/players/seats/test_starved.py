import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pytest

from driving import SMALL, cli, flat, strategy, tournament, write

pytestmark = [pytest.mark.slow, pytest.mark.alone]
SEARCHES = "end = time.time() + 0.04\nwhile time.time() < end: pass"


@pytest.mark.parametrize("isolation", ["none", "process"])
def test_a_busy_machine_shows_in_the_share_of_a_core_and_sleeping_does_not(isolation):
    def on_one_core():
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

    def run(move, rivals, out):
        document = tournament(
            strategy("bot", move=move), "random", rules=SMALL, isolation=isolation
        )
        with ExitStack() as stack:
            for _ in range(rivals):
                busy = subprocess.Popen(
                    [sys.executable, "-c", "while 1: pass"], preexec_fn=on_one_core
                )
                stack.enter_context(busy)
                stack.callback(busy.kill)
            done = cli("run", write(document), "--workers=1", "--out", out, preexec_fn=on_one_core)
        return pd.read_csv(Path(out, "timing.csv"), index_col=0).cpu_share["bot"], flat(done.stdout)

    share, report = run(SEARCHES, 2, "busy")
    assert share < 0.7
    assert f"The machine was busy: bot got {share:.0%} of a core" in report
    share, report = run(f"{SEARCHES}\ntime.sleep(0.06)", 0, "quiet")
    assert share > 0.6  # It ran for two fifths of its time.
