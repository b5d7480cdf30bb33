"""One child process, asked directly."""

import os
import signal
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from arena.players.seats.child import ChildSeat
from arena.players.seats.pool import host_config
from arena.referee.conditions import Limits
from arena.referee.plugins.games import find_game
from arena.referee.seat import Cause, Forfeit
from arena.sandbox.host import protocol
from driving import all_gone, match

pytestmark = pytest.mark.slow

# It evaluates the news, so that each test can say what a move does.
PUPPET = """
import os, time
kept = []
class Puppet:
    def choose_move(self, view):
        return eval(view.code)
"""


@pytest.fixture
def seat():
    Path("puppet.py").write_text(PUPPET)
    spec = match("puppet.py", "random")
    config = host_config(spec.players[0], spec.conditions, find_game("frogfinder"))
    config = replace(config, observer="arena.game:PlainObserver")
    config = replace(config, limits=Limits(memory_mb=60))
    with closing(ChildSeat(config, sandboxed=False, player=spec.players[0])) as seat:
        seat.begin(0)
        yield seat


def ask(seat, code, **news):
    return seat.choose_move({"code": code, **news})


def test_requests_and_replies_of_any_length_arrive_whole(seat):
    for length in [*range(protocol.SHORT_REQUEST + 50), 65_500, 1_000_000, 0]:
        assert ask(seat, "len(view.text)", text="x" * length) == str(length)
    for length in [*range(250, 260), 30_000, 0, 1]:
        assert ask(seat, f"'x' * {length}") == "x" * length


def test_a_strategy_that_prints_more_than_a_pipe_holds_is_not_kept_waiting(seat, monkeypatch):
    monkeypatch.setattr("arena.sandbox.process.TICK_MS", 20_000)
    next_tick = time.monotonic() + 20
    assert ask(seat, "print('x' * 200_000) or 1") == "1"
    assert time.monotonic() < next_tick
    assert "136,001 more bytes were dropped" in seat.take_output()[0].text
    assert ask(seat, "print('short') or 2") == "2"
    assert seat.take_output() == [(1, "short\n")]


def test_memory_that_is_filled_in_quick_moves_is_noticed(seat):
    with pytest.raises(Forfeit, match="more than its 60 MB"):
        for _ in range(1000):
            ask(seat, "kept.append(b'x' * 100_000) or 1")


def test_a_quick_move_is_timed_and_can_be_over_its_limit(seat):
    spin = "[0 for _ in iter(lambda t=time.process_time(): time.process_time() > t + 0.003, True)]"
    ask(seat, f"len({spin})")
    assert seat.seconds[0] >= 0.003
    seat._limits = Limits(move_seconds=0.002)
    with pytest.raises(Forfeit, match="processor time"):
        ask(seat, f"len({spin})")


def test_a_process_that_ended_between_games_is_replaced_with_no_forfeit(seat):
    process = psutil.Process(int(ask(seat, "os.getpid()")))
    os.kill(process.pid, signal.SIGKILL)
    all_gone([process])
    seat.begin(1)
    assert int(ask(seat, "os.getpid()")) != process.pid


def test_a_faults_cause_crosses_the_pipe_as_data_and_not_as_text(seat):
    causes = []
    for error in ("OSError(24, '')", "ValueError('OSError: [Errno 24]')"):
        with pytest.raises(Forfeit) as caught:
            ask(seat, f"exec({'raise ' + error!r})")
        causes.append(caught.value.cause)
    assert causes == [Cause.NO_DESCRIPTOR, None]
