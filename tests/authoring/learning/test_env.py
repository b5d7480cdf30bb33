import copy
import pickle
import random
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import psutil
import pytest
from gymnasium.utils.env_checker import check_env

import arena
from arena.frogfinder import Move, Rules, guess, position, shoot
from arena.frogfinder.env import PLANES, FrogFinderEnv, action_mask, action_of, decode, encode
from driving import SMALL, all_gone, eventually, family, program, strategy
from support import BLUE, RED, WORKED_GAME, random_game


class Learner:
    """Plays by the observation alone, with no chance, so that both ways of playing agree."""

    def choose_move(self, view):
        return decode(view, act(encode(view), action_mask(view)))


def act(observation, mask):
    legal = np.flatnonzero(mask)
    return legal[int(1000 * observation.sum()) % len(legal)]


def episode(env, seed):
    observation, info = env.reset(seed=seed)
    rewards, is_over = [], False
    while not is_over:
        assert (info["action_mask"] == env.action_masks()).all()
        observation, reward, is_over, _, info = env.step(act(observation, env.action_masks()))
        assert observation in env.observation_space
        rewards.append(reward)
    return rewards, info


def test_gymnasiums_own_check_passes():
    spec = gymnasium.envs.registration.EnvSpec("Frogs-v0", FrogFinderEnv, kwargs={"rules": SMALL})
    with gymnasium.make(spec, isolation="none") as env:
        check_env(env.unwrapped)


@pytest.mark.parametrize("isolation", ["none", pytest.param(None, marks=pytest.mark.slow)])
@pytest.mark.parametrize("color", ["red", "blue"])
def test_an_episode_is_the_referees_game_move_for_move(color, isolation):
    opponent, seen = strategy("bot")["strategy"], set()
    rules = {**SMALL, "finish_bonus": 3, "max_moves": 14}
    with FrogFinderEnv(opponent, rules, color=color, isolation=isolation) as env:
        for seed in range(8):
            rewards, _ = episode(env, seed)
            sides = [Learner, opponent][:: 1 if color == "red" else -1]
            game = arena.play_game(*sides, seed=seed, rules=rules)
            assert tuple(str(event.move) for event in env.view.history) == game.moves
            assert rewards == [0] * (len(rewards) - 1) + [2 * game.points[color == "blue"] - 1]
            seen.add(rewards[-1])
    assert {1, -1} <= seen


def test_moving_hidden_frogs_changes_no_observation():
    rng, moved = random.Random(1), 0
    for state in random_game(Rules(size=6, frogs=3), seed=2):
        view = state.view(state.to_move)
        for _ in range(20):
            try:
                other = view.assume(rng.sample(view.open_squares, view.frogs_to_find))
            except ValueError:
                continue
            enemy = "blue" if view.color == "red" else "red"
            moved += other.view(enemy).my_frogs != state.view(enemy).my_frogs
            assert (encode(other.view(view.color)) == encode(view)).all()
    assert moved > 50


def test_the_planes_of_a_worked_position():
    view = position(RED, BLUE, [move for move, *_ in WORKED_GAME[:10]])
    planes = dict(zip(PLANES, encode(view), strict=True))

    def marked(name):
        return {f"{chr(65 + c)}{r + 1}": planes[name][c, r] for c, r in np.argwhere(planes[name])}

    assert [set(marked(name)) for name in PLANES[1:6]] == [
        {"C7", "K3", "L12"},
        {"I9", "B2"},
        {"G9", "A1", "E5"},
        {"D4", "F1"},
        {"H9", "H8", "D4"},
    ]
    assert set(marked("open")) == set(map(str, view.open_squares))
    assert marked("number") == {"H9": 2 / 8, "H8": 2 / 8, "D4": 1 / 8}
    assert marked("unexplained") == {}
    assert encode(position(RED, BLUE, ["shoot H9", "shoot L1"]))[7, 7, 8] == 1 / 8
    everywhere = [np.unique(planes[name]).item() for name in PLANES[8:]]
    assert everywhere == pytest.approx([2 / 5, 3 / 5, (1 + np.tanh(11 / 25)) / 2, 10 / 1000])


def test_the_unmasked_actions_are_the_legal_moves():
    for state in random_game(Rules(**SMALL), seed=1):
        view = state.view(state.to_move)
        actions = list(np.flatnonzero(action_mask(view)))
        assert tuple(decode(view, action) for action in actions) == view.legal_moves
        assert [action_of(view, move) for move in view.legal_moves] == actions
    assert (decode(view, 1), decode(view, 20)) == (shoot("A2"), guess("B1"))
    with pytest.raises(ValueError, match="from 0 to 31, not -1"):
        decode(view, -1)


def test_an_illegal_action_loses_and_the_next_step_needs_a_reset():
    env = FrogFinderEnv("scatter", SMALL, isolation="none")
    env.reset(seed=1)
    own = action_of(env.view, Move("shoot", min(env.view.my_frogs)))
    _, reward, is_over, _, info = env.step(own)
    assert (reward, is_over, "own frog" in info["forfeit"]) == (-1, True, True)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)


def test_an_opponents_forfeit_wins_with_a_warning_and_one_that_cannot_play_is_an_error():
    late = strategy("late", move="assert len(view.history) < 2")["strategy"]
    with pytest.warns(UserWarning, match="Bot raised AssertionError, so the learner wins"):
        assert episode(FrogFinderEnv(late, color="red", isolation="none"), 1)[0] == [0, 1]
    with pytest.raises(arena.ArenaError, match="pavlov does not play this game"):
        FrogFinderEnv("pavlov", isolation="none").reset()


def test_every_episode_has_a_move_for_the_learner_in_either_color():
    env = FrogFinderEnv("random", {"size": 2, "frogs": 1}, isolation="none")
    env.reset(seed=1)
    colors = {env.view.color for _ in range(30) if env.reset() and env.action_masks().any()}
    assert all(env.reset()[1]["action_mask"].any() for _ in range(30))
    assert colors == {"red", "blue"}


@pytest.mark.slow
def test_an_opponent_in_this_process_leaves_the_learners_generators_and_streams_alone(capsys):
    move = "print(numpy.random.rand()); return random.choice(view.legal_moves)"
    noisy = strategy("noisy", top="import numpy, random", move=move)["strategy"]
    env = copy.deepcopy(FrogFinderEnv(noisy, SMALL, isolation="none"))
    before = random.getstate(), np.random.get_state()[1].tolist()
    episode(env, 1)
    print("mine")
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before
    assert capsys.readouterr().out == "mine\n"
    with FrogFinderEnv(noisy, SMALL, isolation="process") as apart:
        episode(apart, 1)
        assert apart.view == env.view


@pytest.mark.parametrize(
    "copied", [copy.copy, copy.deepcopy, lambda e: pickle.loads(pickle.dumps(e))]
)
def test_a_copy_is_refused_during_a_game_and_gets_the_same_next_games_after_it(copied):
    env = FrogFinderEnv("scatter", SMALL, isolation="none")
    env.reset(seed=1)
    with pytest.raises(TypeError, match="cannot be copied or pickled during a game"):
        copied(env)
    episode(env, 1)
    twin = copied(env)
    assert episode(twin, None)[0] == episode(env, None)[0]
    assert twin.view == env.view


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "count"), [("SyncVectorEnv", 2), ("AsyncVectorEnv", 1)])
def test_a_vector_environment_plays_the_games_of_single_ones(kind, count):
    make = partial(FrogFinderEnv, "scatter", SMALL, isolation="process")
    options = {"context": "spawn"} if kind == "AsyncVectorEnv" else {}
    envs = getattr(gymnasium.vector, kind)([make] * count, **options)
    _, info = envs.reset(seed=1)
    actions = info["action_mask"].argmax(axis=1)
    observations = envs.step(actions)[0]
    envs.close()
    with make() as env:
        env.reset(seed=count)
        assert (env.step(actions[-1])[0] == observations[-1]).all()


def in_a_thread_that_ends(step):
    with ThreadPoolExecutor(1) as thread:
        native_id = thread.submit(threading.get_native_id).result()
        result = thread.submit(step).result()
    eventually(lambda: native_id not in [each.id for each in psutil.Process().threads()])
    return result


@pytest.mark.slow
def test_the_opponent_outlives_the_thread_that_reset_the_game_and_close_leaves_no_thread():
    threads = set(threading.enumerate())
    make = partial(FrogFinderEnv, "scatter", {"size": 8}, color="red", isolation="process")
    with in_a_thread_that_ends(make) as env:
        in_a_thread_that_ends(partial(env.reset, seed=1))
        assert env.step(env.action_masks().argmax())[1:3] == (0, False)
    assert eventually(lambda: threads.issuperset(threading.enumerate()))


@pytest.mark.slow
def test_an_opponent_that_a_thread_started_dies_with_the_learners_process():
    stuck = strategy("stuck", move="open('moving', 'w').close(); time.sleep(600)")["strategy"]
    code = f"""
import threading
from arena.frogfinder.env import FrogFinderEnv
threading.Thread(target=FrogFinderEnv({stuck!r}, color="blue", isolation="process").reset).start()
"""
    with subprocess.Popen([sys.executable, "-c", code]) as learner:
        eventually(Path("moving").exists)
        children = family(learner)
        learner.kill()
    assert children
    assert all_gone(children)


@pytest.mark.slow
def test_a_program_is_an_opponent_and_is_told_the_end_of_an_abandoned_game():
    note = "print(verb, file=open('told', 'a'), flush=True)"
    program("bot", start=note, end=note)
    command = f"{sys.executable} -S bot.py"
    with FrogFinderEnv(command, SMALL, color="blue", isolation="process") as env:
        env.reset(seed=1)
        assert "forfeit" not in episode(env, 2)[1]
        assert str(env.view.history[0].move).startswith("shoot A")
    assert Path("told").read_text().split() == ["start", "end"] * 2


@pytest.mark.slow
def test_encoding_needs_neither_gymnasium_nor_pandas():
    Path("use.py").write_text(
        """
import sys
sys.modules.update(gymnasium=None, pandas=None)
from arena.frogfinder import position
from arena.frogfinder.env import *
print(encode(position("A1 A2 A3 A4 A5".split(), "B1 B2 B3 B4 B5".split())).shape)
from arena.frogfinder.env import FrogFinderEnv
"""
    )
    done = subprocess.run([sys.executable, "use.py"], capture_output=True, text=True)
    assert done.stdout == "(12, 12, 12)\n"
    assert 'Install the extra: pip install ".[rl]"' in done.stderr
