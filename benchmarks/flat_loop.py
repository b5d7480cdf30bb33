"""The limit for a sandboxed worker: the same game, observer and strategy in one flat loop.

A move is one write, one poll, one read and one reading of the child's clock, as in a worker. It
has no layers, checks no reply, enforces no limit and keeps no record.
"""

import marshal
import os
import select
import subprocess
import sys
import time
from contextlib import ExitStack
from random import Random

from arena.frogfinder import Rules
from arena.frogfinder.observer import Observer
from arena.frogfinder.plugin import FrogFinder
from arena.sandbox.affinity import move_to_core, pinned_to_core
from arena.sandbox.meter import meter_for
from arena.sandbox.wall_clock import TICK_MS
from arena_strategies.scatter import Scatter


def moves_a_second(games: int) -> float:
    game, rng, moves = FrogFinder(Rules()), Random(0), 0
    with ExitStack() as stack:
        stack.enter_context(pinned_to_core())
        seats = []
        for _ in range(2):
            child = subprocess.Popen(
                [sys.executable, "-m", __name__], stdin=subprocess.PIPE, stdout=subprocess.PIPE
            )
            stack.enter_context(child)
            assert child.stdin and child.stdout
            move_to_core(child.pid)
            requests, replies, poll = child.stdin.fileno(), child.stdout.fileno(), select.poll()
            poll.register(replies, select.POLLIN)
            os.read(replies, 1)  # It has started.
            seats.append((requests, replies, poll.poll, meter_for(child.pid).seconds))

        started = time.perf_counter()
        for _ in range(games):
            state = game.start(rng)
            while state.termination is None:
                seat = state.to_move
                requests, replies, wait, clock = seats[seat]
                os.write(requests, marshal.dumps(state.news_for(seat), 2))
                wait(TICK_MS)
                move = os.read(replies, 400).decode()
                clock()
                state.apply(move)
                moves += 1
        return moves / (time.perf_counter() - started)


def _answer_moves() -> None:
    # An observer starts afresh at each game's opening news, so one serves all games.
    observer, strategy, rng = Observer(), Scatter(), Random(1)
    os.write(1, b".")
    while data := os.read(0, 400):
        view = observer.observe(marshal.loads(data))
        os.write(1, observer.spell(strategy.choose_move(view, rng)).encode())


if __name__ == "__main__":
    _answer_moves()
