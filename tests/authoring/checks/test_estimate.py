from types import SimpleNamespace

import pytest

from arena.authoring.checks.estimate import Timings
from arena.authoring.checks.tryout import Tryout
from arena.game import Termination
from arena.referee.record import Record, Timing
from arena.runner.workers.tasks import BlockResult

SPEC = SimpleNamespace(conditions=SimpleNamespace(paired=False))
SECONDS_A_MOVE = {"a": 0.1, "b": 0.3, "c": 1.0, "random": 0.0}


def game(players, moves_each):
    timing = tuple(Timing(moves_each, 0, 0, moves_each * SECONDS_A_MOVE[n]) for n in players)
    return Record(players, (0, 0), Termination.FINISHED, None, ("m",) * 2 * moves_each, timing)


def tryout(name):
    """It beats `random` in five moves. Its first game starts a process, which takes 9 s."""
    match = SimpleNamespace(players=[SimpleNamespace(name=name)])
    seconds = 5 * SECONDS_A_MOVE[name]
    return Tryout(match, records=[game((name, "random"), 5)] * 2, seconds=[9 + seconds, seconds])


def timings(*ends):
    sample = BlockResult([game(("a", "b"), 20)] * len(ends), {}, list(ends), [], {}, {})
    return Timings(
        SPEC, {name: tryout(name) for name in "abc"}, {("a", "b"): sample} if ends else {}
    )


def test_with_no_game_between_them_players_take_as_long_as_in_their_tryouts():
    assert timings().seconds_a_game(("b", "c")) == pytest.approx(5 * 1.3)


def test_one_game_between_any_players_gives_the_length_of_the_others_games():
    assert timings(8).seconds_a_game(("b", "c")) == pytest.approx(20 * 1.3)


def test_starting_the_processes_is_not_counted_for_every_game():
    assert timings(100).seconds_a_game(("a", "b")) == pytest.approx(20 * 0.4)
    assert timings(100, 109, 118).seconds_a_game(("a", "b")) == pytest.approx(9)
