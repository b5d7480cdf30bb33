"""How much pairs and repeats matter in real games."""

import runpy
from itertools import count
from random import Random

import numpy as np
import pytest

import arena
from arena.referee import loop
from arena.referee.conditions import Conditions, Limits
from arena.referee.openings import beginning
from arena.referee.plugins.games import find_game
from arena.sandbox.host.strategy import LoadedStrategy
from driving import ROOT

pytestmark = pytest.mark.slow
LEDUC = runpy.run_path(str(ROOT / "benchmarks/leduc.py"))


@pytest.mark.parametrize("opponent", LEDUC["OPPONENTS"])
def test_in_leduc_poker_pairing_cuts_the_variance_to_less_than_half(opponent):
    game, scores = find_game("openspiel:leduc_poker"), []
    conditions = Conditions("leduc", {}, Limits(), "process", "1", paired=True)
    seats = {n: LoadedStrategy(LEDUC[n], game.observer, Limits()) for n in ("Tight", opponent)}
    for number in range(1, 801):
        names = list(seats)[:: 1 if number % 2 else -1]
        seeds = beginning(game, conditions, names, number, {})
        record = loop.Referee(game, names, [seats[name] for name in names], seeds).play()
        scores.append(record.scores[names.index("Tight")])
    pairs = np.reshape(scores, (-1, 2))
    assert 2 < pairs.var(axis=0).sum() / pairs.sum(axis=1).var() < 4


def test_about_half_of_equal_deterministic_bots_at_connect_four_win_both_their_games():
    def bot(seed):
        class Bot:
            def choose_move(self, view):
                return Random(f"{seed} {view.information_state}").choice(view.legal_moves)

        return Bot

    seeds, sweeps = count(), 0
    for _ in range(100):
        two = bot(next(seeds)), bot(next(seeds))
        first, second = (
            arena.play_game(*order, game="openspiel:connect_four") for order in (two, two[::-1])
        )
        sweeps += abs(first.result - second.result) == 1
    assert 38 <= sweeps <= 62
