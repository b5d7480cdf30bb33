import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from arena.frogfinder import Rules, guess, position
from arena_strategies.bayes import Bayes
from arena_strategies.champion import Champion
from arena_strategies.champion._network import WEIGHTS, load_brain
from arena_strategies.champion._position import Position
from arena_strategies.inference import frog_chances
from arena_strategies.inference._belief import solve
from arena_strategies.inference._grid import index_of
from arena_strategies.random import RandomMoves

RED = ["L12", "L10", "L8", "L6", "L4"]
BLUE = ["A1", "E5", "E7", "E9", "E11"]
both_minds = pytest.mark.parametrize("learned", [True, False])


def last_frog_proved(verb):
    """Red has revealed four frogs by this verb, and has proved that the last is on A1."""
    reds = [f"{verb} {frog}" for frog in BLUE[1:]] + ["shoot A2"]
    blues = ["shoot B1", "shoot B2", "shoot H1", "shoot H3", "shoot H5"]
    return position(RED, BLUE, [move for pair in zip(reds, blues, strict=True) for move in pair])


@both_minds
def test_it_ends_a_game_that_it_wins(learned):
    assert Champion(learned=learned).choose_move(last_frog_proved("guess"), Random(1)) == guess(
        "A1"
    )


@both_minds
def test_it_does_not_end_a_game_that_it_would_lose(learned):
    move = Champion(learned=learned).choose_move(last_frog_proved("shoot"), Random(1))
    assert move.action == "shoot"
    assert str(move.square) != "A1"


@both_minds
@pytest.mark.slow
def test_it_never_guesses_a_square_that_it_knows_is_empty(learned, play):
    for seed in range(2):
        _, turns = play(Champion(learned=learned), Champion(learned=learned), seed)
        assert all(frog_chances(view)[m.square] for view, m in turns if m.action == "guess")


def test_it_copes_with_the_most_layouts_that_five_frogs_can_have():
    shots = ["B2", "F2", "J2", "B6", "F6", "J6", "B10", "F10"]
    red, blue = ["C3", "G3", "K3", "C7", "G7"], ["A1", "E1", "I1", "A5", "E5"]
    view = position(red, blue, [f"shoot {square}" for square in shots])
    assert Champion().choose_move(view, Random(1)) in view.legal_moves


def test_it_knows_all_that_the_opponent_knows_but_for_their_own_squares(play):
    state, turns = play(Bayes(), RandomMoves(), 4)
    for view, _ in turns:
        other = "blue" if view.color == "red" else "red"
        hidden = state.view(other).my_frogs - view.enemy_revealed
        modeled = Position.of(view).theirs
        for frog in hidden:
            modeled = modeled.with_empty(index_of(frog, 12))
        assert modeled == Position.of(view.assume(hidden).view(other)).mine


def test_its_lookahead_follows_the_rules(play):
    for seed in range(3):
        state, turns = play(Bayes(), RandomMoves(), seed)
        for view, move in turns:
            other = "blue" if view.color == "red" else "red"
            hidden = state.view(other).my_frogs - view.enemy_revealed
            truth = view.assume(hidden)
            truth.apply(move)
            before, index = Position.of(view), index_of(move.square, 12)
            if move.square in hidden:
                after = before.after_frog(index, shot=move.action == "shoot")
            elif move.action == "guess":
                after = before.after_miss(index)
            else:
                number = len(hidden.intersection(view.neighbors(move.square)))
                assert solve(before.mine).numbers()[number, index] > 0
                after = before.after_number(index, number)
            assert after == Position.of(truth.view(view.color))


def test_it_falls_back_on_rules_of_thumb_under_other_scoring(play):
    rules = Rules(miss_penalty=10)
    assert (
        play(Champion(), Bayes(), 1, rules)[1]
        == (play(Champion(learned=False), Bayes(), 1, rules)[1])
    )


@pytest.mark.parametrize("breadth", [0, -1, 2.5, "wide"])
def test_breadth_must_be_a_positive_whole_number(breadth):
    with pytest.raises(ValueError, match="breadth must be a whole number"):
        Champion(breadth=breadth)


BRIEFLY = """
import runpy
from learner import Learner
from selfplay import Practice
init, play, study = Practice.__init__, Practice.play, Learner.study
Practice.__init__ = lambda self, tables, seed: init(self, 4, seed)
Practice.play = lambda self, brain, games, **options: play(self, brain, 2, **options)
Learner.study = lambda self, steps, rate: study(self, 2, rate)
runpy.run_path("train.py", run_name="__main__")
"""


@pytest.mark.slow
def test_the_training_script_makes_networks_like_the_shipped_ones(tmp_path):
    script = Path(__file__).parents[2] / "training" / "train.py"
    output = tmp_path / "weights.json"
    command = [sys.executable, "-c", BRIEFLY, "--games", "50", "--output", output]
    subprocess.run(command, cwd=script.parent, check=True)
    made, shipped = (
        [layer.shape for network in load_brain(path) for layer in network.layers]
        for path in (output, WEIGHTS)
    )
    assert made == shipped
