"""What all the built-in strategies must do."""

import subprocess
import sys
from itertools import pairwise
from random import Random

import pytest

from arena.frogfinder import Rules
from arena_strategies.bayes import Bayes
from arena_strategies.champion import Champion
from arena_strategies.deducer import Deducer
from arena_strategies.random import RandomMoves
from arena_strategies.scatter import Scatter

OPPONENTS = [RandomMoves, Scatter, Deducer, Bayes, Champion]
SETTINGS = {
    "standard": Rules(),
    "2x2": Rules(size=2, frogs=1),
    "2x2 full": Rules(size=2, frogs=2),
    "3x3 crowded": Rules(size=3, frogs=4),
    "4x4": Rules(size=4),
    "6x6 crowded": Rules(size=6, frogs=9),
    "8x8": Rules(size=8),
    "8x8 full": Rules(size=8, frogs=32),
    "14x14": Rules(size=14, max_moves=60),
    "14x14 crowded": Rules(size=14, frogs=35, max_moves=50),
    "26x26": Rules(size=26, max_moves=40),
    "26x26 crowded": Rules(size=26, frogs=120, max_moves=24),
    "26x26 full": Rules(size=26, frogs=338, max_moves=20),
    "one move": Rules(max_moves=1),
    "free misses": Rules(size=7, miss_penalty=0),
    "free hits": Rules(size=7, hit_penalty=0),
    "no reward": Rules(size=7, guess_reward=0),
    "no points": Rules(7, 5, 0, 0, 0, 0, 0),
    "huge points": Rules(7, 5, *[1_000_000] * 5),
}
every_strategy = pytest.mark.parametrize("strategy", OPPONENTS)


@every_strategy
@pytest.mark.parametrize("rules", SETTINGS.values(), ids=SETTINGS)
@pytest.mark.filterwarnings("error")
@pytest.mark.slow
def test_it_makes_only_legal_moves_in_either_seat(strategy, rules, play):
    for red, blue in [(strategy(), RandomMoves()), (Deducer(), strategy())]:
        _, turns = play(red, blue, 1, rules)
        assert all(move in view.legal_moves for view, move in turns)


@every_strategy
@pytest.mark.slow
def test_a_move_depends_only_on_the_view_and_the_seed(strategy, play):
    veteran = strategy()
    _, turns = play(veteran, Bayes(), 2)
    for view, _ in reversed(turns):
        assert veteran.choose_move(view, Random(3)) == strategy().choose_move(view, Random(3))


@every_strategy
@pytest.mark.slow
def test_it_finishes_a_game_against_itself(strategy, play):
    _, turns = play(strategy(), strategy(), 0)
    assert len(turns) < Rules().max_moves


@every_strategy
def test_it_has_a_one_line_summary(strategy):
    assert len(strategy.__doc__.splitlines()) == 1


@pytest.mark.parametrize("strategy", OPPONENTS[1:])
def test_all_but_random_declare_their_game(strategy):
    assert strategy.plays == ("frogfinder",)


def test_none_imports_the_libraries_of_the_command_line():
    modules = ", ".join(strategy.__module__ for strategy in OPPONENTS)
    code = f"import sys, {modules}; assert not {{'pandas', 'rich', 'click'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(("lower", "upper"), list(pairwise(OPPONENTS)))
@pytest.mark.slow
def test_each_rung_beats_the_one_below(lower, upper, play):
    wins = 0
    for seed in range(20):
        as_red, _ = play(upper(), lower(), 2 * seed)
        as_blue, _ = play(lower(), upper(), 2 * seed + 1)
        wins += as_red.scores.red > as_red.scores.blue
        wins += as_blue.scores.blue > as_blue.scores.red
    assert wins >= 28  # Equal players would pass less than 1% of the time.
