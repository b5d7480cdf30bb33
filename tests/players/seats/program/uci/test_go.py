from math import inf

import pytest

from arena.players.seats.program.uci.go import go
from arena.referee.conditions import Limits

BANK = Limits(inf, game_seconds=60, increment_seconds=0.5)


@pytest.mark.parametrize(
    ("limits", "left", "cores", "command"),
    [
        (Limits(1.0), None, 1, "go movetime 870"),
        (Limits(1.0), None, 2, "go movetime 435"),
        (Limits(0.02), None, 1, "go movetime 6"),
        (Limits(0.001), None, 1, "go movetime 1"),
        (BANK, 10.0, 1, "go wtime 8970 btime 8970 winc 500 binc 500"),
        (Limits(1.0, game_seconds=60), 60.0, 1, "go movetime 870"),
        (Limits(1.0, game_seconds=60), 6.0, 1, "go movetime 150"),
    ],
)
def test_an_engine_is_told_less_time_than_it_has(limits, left, cores, command):
    assert go({"Hash": 1}, limits, left, cores) == command


def test_a_search_of_fixed_size_is_told_no_time():
    assert go({"nodes": 900, "depth": 4}, BANK, 10.0, 1) == "go depth 4 nodes 900"
