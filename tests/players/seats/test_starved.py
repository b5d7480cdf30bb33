from pathlib import Path

import pandas as pd
import pytest

from driving import flat, strategy, tournament, write
from in_process import invoke
from shortcuts import crowded_core

pytestmark = [pytest.mark.slow, pytest.mark.alone, pytest.mark.processes("players")]
SEARCHES = "end = time.time() + 0.04\nwhile time.time() < end: pass"


@pytest.mark.parametrize("isolation", ["none", "process"])
def test_a_busy_machine_shows_in_the_share_of_a_core_and_sleeping_does_not(isolation):
    def run(move, rivals, out):
        document = tournament(
            strategy("bot", move=move),
            "random",
            rules={"max_moves": 8},
            games_per_pair=1,
            isolation=isolation,
        )
        with crowded_core(rivals):
            done = invoke("run", write(document), "--workers=1", "--out", out)
        return pd.read_csv(Path(out, "timing.csv"), index_col=0).cpu_share["bot"], flat(done.stdout)

    share, report = run(SEARCHES, 2, "busy")
    assert share < 0.7
    assert f"The machine was busy: bot got {share:.0%} of a core" in report
    share, report = run(f"{SEARCHES}\ntime.sleep(0.06)", 0, "quiet")
    assert share > 0.6  # It ran for two fifths of its time.
