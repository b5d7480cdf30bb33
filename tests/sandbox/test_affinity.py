import os
import sys
from pathlib import Path

import arena
from arena.sandbox.affinity import pinned_to_core
from driving import require, tournament


def test_a_core_is_given_back_and_never_claimed_twice():
    require(sys.platform != "linux" and "only Linux can keep a process on a core")
    allowed = os.sched_getaffinity(0)
    with pinned_to_core():
        first = os.sched_getaffinity(0)
        os.sched_setaffinity(0, allowed)
        with pinned_to_core():
            second = os.sched_getaffinity(0)
    assert os.sched_getaffinity(0) == allowed
    # Other runs on this machine may hold any of the cores.
    assert first != second or first == allowed


def test_a_strategy_runs_where_its_worker_does():
    require(sys.platform != "linux" and "only Linux can keep a process on a core")
    Path("bot.py").write_text(
        "import os\nclass Bot:\n    def choose_move(self, view):\n"
        "        assert os.sched_getaffinity(0) == os.sched_getaffinity(os.getppid())\n"
        "        return view.legal_moves[0]"
    )
    document = tournament("bot.py", "scatter", games_per_pair=40, isolation="process")
    assert arena.run(document).standings.forfeits.sum() == 0
