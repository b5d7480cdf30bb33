"""A game equals the environment's own episode, and a seat is told only its own part of it."""

import marshal
import pickle
import random
import re
from collections import Counter
from importlib import import_module
from random import Random

import numpy as np
import pytest

import arena
from arena.game import IllegalMove, Termination
from arena.game.pettingzoo.view import Observer
from arena.referee.plugins.games import find_game

pytestmark = [
    pytest.mark.slow,  # Importing PettingZoo takes half a second.
    pytest.mark.usefixtures("toys"),
    pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::UserWarning"),
]
IN_TURNS = {
    "tictactoe_v3": {},
    "connect_four_v3": {},
    "chess_v6": {},
    "go_v6": {"board_size": 4},
    "rps_v2": {"max_cycles": 4},
    "leduc_holdem_v4": {},
    "texas_holdem_v4": {"num_players": 3},
    "texas_holdem_no_limit_v6": {},
    "hanabi_v5": {"players": 3},
}


def loaded(name, **rules):
    return find_game(f"pettingzoo:{name}", rules)


def view_of(state, seat):
    return Observer().observe(marshal.loads(marshal.dumps(state.news_for(seat))))


def exactly(value):
    if isinstance(value, dict):
        return {key: exactly(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value), list(map(exactly, value))
    if isinstance(value, np.ndarray | np.generic):
        return type(value), value.dtype, value.shape, value.tolist()
    return value


def unmasked(observation):
    is_masked = isinstance(observation, dict) and "action_mask" in observation
    return observation["observation"] if is_masked else observation


def played(game, seed, choose=min):
    state = game.start(Random(seed))
    while state.termination is None:
        state.apply(str(choose(state.news_for(state.to_move)["legal_moves"])))
    return state


def follow_in_turns(game, env, seed):
    """Drive both with the same random moves. Return the state and what `last` gave each agent."""
    state, rng, totals = game.start(Random(seed)), Random(seed), Counter()
    env.reset(seed=state.setup)
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, info = env.last()
        seat = env.possible_agents.index(agent)
        totals[seat] += reward
        view = view_of(state, seat)
        assert (view.seat, exactly(view.observation)) == (seat, exactly(unmasked(observation)))
        if terminated or truncated:
            assert not view.legal_moves and not view.action_mask.any()
            env.step(None)
            continue
        holder = observation if isinstance(observation, dict) and not info.get("secret") else info
        mask = holder.get("action_mask", np.ones(3, np.int8))
        assert (state.to_move, exactly(view.action_mask)) == (seat, exactly(mask))
        assert list(view.legal_moves) == list(np.flatnonzero(mask) + env.action_space(agent).start)
        env.step(action := rng.choice(view.legal_moves))
        state.apply(str(action))
    return state, tuple(totals[seat] for seat in range(len(game.seats)))


@pytest.mark.parametrize("name", IN_TURNS)
def test_a_classic_game_equals_the_environments_own(name):
    env = import_module(f"pettingzoo.classic.{name}").env(**IN_TURNS[name])
    state, totals = follow_in_turns(loaded(name, **IN_TURNS[name]), env, seed=4)
    assert state.termination and state.scores == totals


@pytest.mark.parametrize("name", sorted(IN_TURNS.keys() - {"chess_v6"}))  # Chess takes 8 seconds.
def test_a_classic_game_keeps_the_promises(name):
    arena.check_game(f"pettingzoo:{name}", IN_TURNS[name], games=1)


def test_every_classic_game_is_known_and_tested():
    from arena.game.pettingzoo import finding, traits

    assert set(finding.classic_names()) == set(traits.CLASSICS) == set(IN_TURNS)


@pytest.mark.parametrize(("truncates", "ending"), [(False, "finished"), (True, "move_limit")])
def test_agents_that_finish_early_leave_a_turn_based_game(truncates, ending):
    env = import_module("toy_turns").env(truncates=truncates, render_mode=None)
    state, totals = follow_in_turns(loaded("toy_turns", truncates=truncates), env, seed=1)
    assert (state.termination, state.scores) == (ending, totals)


def test_a_parallel_game_equals_the_environments_own():
    state, rng = loaded("toy_parallel").start(Random(1)), Random(1)
    env, totals = import_module("toy_parallel").parallel_env(), Counter()
    observations, _ = env.reset(seed=state.setup)
    while env.agents:
        actions = {}
        for agent in env.agents:
            view = view_of(state, state.to_move)
            assert (view.seat, view.legal_moves) == (int(agent[-1]), (0, 1))
            assert exactly(view.observation) == exactly(unmasked(observations[agent]))
            actions[agent] = rng.choice(view.legal_moves)
            state.apply(str(actions[agent]))
        observations, rewards, *_ = env.step(actions)
        totals.update(rewards)
    assert (state.termination, state.scores) == (Termination.MOVE_LIMIT, tuple(totals.values()))
    assert exactly(view_of(state, 2).observation) == exactly(unmasked(observations["agent_2"]))


@pytest.mark.parametrize("name", ["toy_turns", "toy_parallel"])
def test_any_other_environment_keeps_the_promises(name):
    arena.check_game(f"pettingzoo:{name}", games=2)


def test_a_masked_observation_is_two_real_arrays():
    view = view_of(loaded("connect_four_v3").start(Random(0)), 0)
    assert view.observation.flags.writeable and view.action_mask.flags.writeable
    assert (view.observation == 0).shape == (6, 7, 2)
    assert exactly(pickle.loads(pickle.dumps(view)).observation) == exactly(view.observation)


def test_a_masked_action_never_reaches_the_environment():
    state = loaded("toy_turns").start(Random(0))
    with pytest.raises(IllegalMove, match="2 is not one of the legal moves: 1, 3"):
        state.apply("2")


def test_a_seat_sees_no_info_no_rendering_and_nothing_of_another_agent():
    state = loaded("toy_turns").start(Random(0))
    state.apply("3")
    told = repr([state.news_for(1), state.picture(1)])
    assert "hush" not in told and "name: a" not in told and str(state.setup) not in told
    assert state.picture(1).caption == "has moved"
    assert state.picture(None)[:2] == ("plays 3", "hush {'a': 0, 'b': 2, 'c': 3}")


@pytest.mark.parametrize(
    ("name", "card", "counts"),
    [
        ("leduc_holdem_v4", "[JQK][♠♥]", [1, 1, 2]),
        ("texas_holdem_no_limit_v6", r"\w[♠♥♦♣]", [2, 2, 4]),
        ("hanabi_v5", r"(?m)^[RYGWB]\d \|", [5, 5, 10]),
    ],
)
def test_a_seats_picture_hides_one_hand_of_a_card_game(name, card, counts):
    state = loaded(name).start(Random(0))
    first, second, whole = (re.findall(card, state.picture(seat).text) for seat in (0, 1, None))
    assert [len(first), len(second), len(whole)] == counts
    assert (second + first if name == "hanabi_v5" else first + second) == whole


@pytest.mark.parametrize(
    ("name", "typed", "recorded", "focus"),
    [
        ("chess_v6", "e2e4", "2421", (4, 4)),
        ("go_v6", "C18", "21", (1, 2)),
        ("tictactoe_v3", "1", "1", (1, 0)),
        ("connect_four_v3", "2", "2", (5, 2)),
    ],
)
def test_a_board_shows_the_first_seats_move_where_it_was_made(name, typed, recorded, focus):
    state = loaded(name).start(Random(0))
    assert state.apply(typed) == recorded
    picture = state.picture(1)
    assert picture.focus == focus and picture.grid[focus[0]][focus[1]].seat == 0


@pytest.mark.parametrize("name", ["leduc_holdem_v4", "texas_holdem_v4"])
def test_raising_to_the_end_loses_the_worst_score(name):
    game = loaded(name)
    state = played(game, 1, lambda legal: 1 if 1 in legal else 0)
    assert min(state.scores) == game.worst_score


def test_a_game_has_a_setup_only_once_its_seed_has_made_a_difference():
    assert played(loaded("connect_four_v3"), 1).setup is None
    assert played(loaded("toy_parallel", chance="none"), 1).setup is None
    game = loaded("toy_parallel", chance="rare", turns=303, agents=2)
    assert game.start(Random(1)).setup is None
    state = played(game, 1)
    again = game.restore(state.setup)
    while again.termination is None:
        again.apply("0")
    assert state.setup is not None and again.news_for(1) == state.news_for(1)


def test_the_global_generators_are_seeded_for_each_game_and_then_put_back():
    game = loaded("toy_parallel", chance="global")
    before = random.getstate(), exactly(np.random.get_state())
    first, again, other = (played(game, seed).news_for(1) for seed in (1, 1, 2))
    assert first == again != other
    assert (random.getstate(), exactly(np.random.get_state())) == before


def test_an_endless_environment_stops_at_the_move_limit(monkeypatch):
    monkeypatch.setattr("arena.game.pettingzoo.games.MAX_STEPS", 5)
    state = played(loaded("toy_parallel", turns=50, agents=2), 0)
    assert (state.termination, state.scores) == (Termination.MOVE_LIMIT, (2.5, 2.5))
