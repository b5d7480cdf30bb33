from itertools import count
from types import SimpleNamespace

import pytest

from arena.runner import dispatch
from arena.runner.workers import tasks
from arena.runner.workers.pool import local_pool
from arena.tournament.formats.blocks import block_of
from driving import match


@pytest.mark.processes("none", reports=False)
def test_a_slow_pair_is_split_up_and_each_game_is_played_once(monkeypatch):
    monkeypatch.setattr(tasks, "time", SimpleNamespace(monotonic=count(step=0.4).__next__))
    spec, sizes = match("random", "scatter", workers=2), []
    with local_pool(spec) as workers:
        submit = workers.submit
        monkeypatch.setattr(workers, "submit", lambda t: sizes.append(len(t.block)) or submit(t))
        block = block_of(tuple(spec.names), range(1, 11))
        results = list(dispatch.play_blocks(workers, [block]))

    assert sizes == [10, 3, 3, 1]  # Three games begin within a second.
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
