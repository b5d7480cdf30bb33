import os
import sys
import unicodedata
from pathlib import Path
from random import Random

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import arena
from arena.frogfinder.observer import Observer
from arena.referee import loop
from arena.referee.conditions import Limits
from arena.referee.plugins.games import find_game
from arena.referee.seat import Seat
from arena.referee.seeds import game_seeds
from arena.sandbox.host import protocol
from arena.sandbox.host.strategy import LoadedStrategy
from arena.sandbox.meter import LinuxMeter, PortableMeter
from arena_strategies.scatter import Scatter
from driving import SMALL, require, tournament

# Hypothesis takes a second to list all of Unicode.
ODD_LETTERS = "A1 \0\t\n\r\x1b\x7f\x85\u2028\u2029\u202eö\N{FROG FACE}"
REPLIES = st.binary(max_size=60) | st.builds(
    lambda kind, body: kind + body + b"\0",
    st.sampled_from([b"+", b"+shoot ", b"E", b"G", b"P", b"I", b"M"]),
    st.binary(max_size=20) | st.text(ODD_LETTERS, max_size=20).map(str.encode),
)


class Babbler(Seat):
    seconds = ()

    def __init__(self, data):
        self.data = data

    def begin(self, *given):
        pass

    game_over = begin

    def choose_move(self, news):
        return protocol.read_reply(self.data) or protocol.read_reply(b"?")


@given(REPLIES)
@example(b"+shoot A" + b"9" * 5000 + b"\0")
@example(b"+shoot A1\0+shoot A2\0")
@example(b"E\x1b[2J\r\xed\xa0\x80\0")
def test_any_bytes_are_at_worst_a_forfeit_by_the_sender(data):
    game, names = find_game("frogfinder"), ("good", "bad")
    seats = [LoadedStrategy(Scatter, game.observer, Limits()), Babbler(data)]
    record = loop.Referee(game, names, seats, game_seeds("1", names, 1, {})).play()
    assert (record.forfeits[0].seat, record.winner) == (1, "good")
    assert record.detail.startswith("bad ")
    assert not {unicodedata.category(letter) for letter in record.detail} & {"Cc", "Cs", "Zl", "Zp"}


@pytest.mark.slow
@pytest.mark.processes("players", reports=False)
def test_random_bytes_on_a_real_pipe_forfeit_only_the_sender():
    Path("babbler.py").write_text(
        """
import os, sys

class Babbler:
    def choose_move(self, rng):
        pipe = sys._getframe()
        while "replies_fd" not in pipe.f_locals:
            pipe = pipe.f_back
        kind = rng.choice([b"", b"+", b"E", b"I", b"M"])
        os.write(pipe.f_locals["replies_fd"], kind + rng.randbytes(rng.choice([1, 9, 99, 99999])))
        if rng.random() < 0.3:
            os._exit(0)
"""
    )
    games = arena.run(tournament("babbler.py", "scatter", games_per_pair=8, rules=SMALL)).games
    assert set(games.winner) == {"scatter"}
    assert games.detail.str.startswith("Babbler ").all()
    assert not games.detail.str.contains("AttributeError").any()


@given(st.integers(), st.integers(0, 1))
def test_changing_only_hidden_frogs_changes_nothing_that_a_seat_is_sent(seed, seat):
    rng, game = Random(seed), find_game("frogfinder")
    state, moves = game.start(rng), []
    observers = [Observer() for _ in range(2)]
    for _ in range(rng.randrange(25)):
        view = observers[state.to_move].observe(state.news_for(state.to_move))
        moves.append(state.apply(str(rng.choice(view.legal_moves))))
    view = observers[seat].observe(state.news_for(seat))

    # Move each hidden frog that no number touches to another such square.
    enemy = game.seats[1 - seat]
    touched = {str(near) for square in view.counts for near in view.neighbors(square)}
    free = sorted({str(s) for s in view.open_squares if s not in view.missed} - touched)
    fixed = [frog for frog in state.setup[enemy] if frog not in free]
    other = {**state.setup, enemy: fixed + rng.sample(free, 5 - len(fixed))}
    # The enemy's own moves must stay legal.
    if {move.split()[1] for move in moves} & (set(other[enemy]) - set(fixed)):
        return

    def sent(setup):
        replay = game.restore(setup)
        for move in moves:
            if replay.to_move == seat:
                yield protocol.request(protocol.CHOOSE_MOVE, replay.news_for(seat))
            replay.apply(move)
        yield protocol.request(protocol.GAME_OVER, replay.news_for(seat))

    assert list(sent(other)) == list(sent(state.setup))


def test_the_meter_for_macos_agrees_with_the_one_for_linux():
    require(sys.platform != "linux" and "this compares with Linux's own meter")
    linux, portable = LinuxMeter(os.getpid()), PortableMeter(os.getpid())
    assert portable.seconds() == pytest.approx(linux.seconds(), abs=0.1)
    assert portable.status().resident_bytes == pytest.approx(linux.status().resident_bytes, rel=0.1)
