from types import SimpleNamespace

import pytest

from arena.runner import dispatch
from arena.runner.workers.pool import local_pool
from arena.tournament.formats.blocks import block_of
from driving import match


@pytest.mark.slow
def test_a_slow_pair_is_split_up_and_each_game_is_played_once(tmp_path, monkeypatch):
    (tmp_path / "slow.py").write_text(
        "import time\nclass Slow:\n    def __init__(self):\n        time.sleep(0.4)\n"
        "    def choose_move(self, view):\n        return view.legal_moves[0]"
    )
    spec, sizes = match("slow.py", "scatter", workers=2), []
    with local_pool(spec) as workers:
        submit = workers.submit
        monkeypatch.setattr(workers, "submit", lambda t: sizes.append(len(t.block)) or submit(t))
        block = block_of(tuple(spec.names), range(1, 10))
        results = list(dispatch.play_blocks(workers, [block]))

    in_one_second = len(results[0].records)
    assert sizes[0] == 9
    assert max(sizes[1:]) == in_one_second <= 3
    played = [(r.game, r.round_number, r.players) for result in results for r in result.records]
    assert sorted(played) == block


def test_a_stage_with_few_blocks_is_spread_over_all_workers():
    def sizes(blocks, workers):
        pool = SimpleNamespace(size=lambda: workers)
        return [len(block) for block in dispatch.spread(pool, iter(blocks))]

    block = block_of("ab", range(1, 11))
    assert sizes([block], 4) == [3, 3, 3, 1]
    assert sizes([block] * 2, 3) == [5] * 4
    assert sizes([block] * 3, 2) == sizes([block] * 3, 0) == [10] * 3
