from random import Random
from types import SimpleNamespace

import pyspiel
import pytest

import arena
from arena_strategies import simple_search
from arena_strategies.mcts import Mcts
from driving import code_blocks, require_sandbox, tournament
from own_games import BIDS, RACE, TIC_TAC_TOE, adding, game_from, view_of


@pytest.mark.slow
@pytest.mark.processes("players", reports=False)
def test_it_beats_random_within_its_time_in_the_sandbox():
    """`python -m benchmarks strength` plays more games."""
    require_sandbox()
    games = arena.run(tournament("mcts", "random", game="openspiel:connect_four")).games
    assert (list(games.winner), list(games.termination)) == (["mcts"] * 2, ["finished"] * 2)


def test_it_repeats_from_a_seed_also_with_chance_and_three_seats():
    def moves(seed):
        players, game = [Mcts(simulations=20)] * 3, "openspiel:pig(players=3,winscore=12)"
        return arena.play_game(*players, game=game, seed=seed).moves

    assert moves(1) == moves(1) != moves(2)


def view_after(game, actions):
    def state():
        state = pyspiel.load_game(game).new_initial_state()
        for action in actions:
            state.apply_action(action)
        return state

    return SimpleNamespace(legal_moves=state().legal_actions(), state=state)


@pytest.mark.parametrize(("actions", "best"), [([0, 3, 1, 4], 2), ([0, 4, 1], 2), ([4, 0, 2], 6)])
def test_it_takes_a_win_and_blocks_one(actions, best):
    view = view_after("tic_tac_toe", actions)
    assert {Mcts(300).choose_move(view, Random(seed)) for seed in range(3)} == {best}


def test_its_default_work_shrinks_with_the_time_limit():
    class Counting(Random):
        choices_made = 0

        def choice(self, moves):
            self.choices_made += 1
            return super().choice(moves)

    rng = Counting(1)
    Mcts().choose_move(view_after("go", []), rng, time_limit=0.1)
    assert 50 < rng.choices_made < 1500


@pytest.mark.parametrize("simulations", [0, 1.5, "9"])
def test_it_refuses_a_number_of_simulations_that_is_none(simulations):
    with pytest.raises(ValueError, match="simulations"):
        Mcts(simulations)


@pytest.mark.slow
@pytest.mark.parametrize("game", ["kuhn_poker", "goofspiel"])
@pytest.mark.processes("none", reports=False)
def test_it_is_excluded_from_a_game_that_it_cannot_search(game):
    with pytest.raises(arena.ArenaError, match=f"not play this game\nThe game is openspiel:{game}"):
        arena.run(tournament("mcts", "random", game=f"openspiel:{game}", workers=1))


def test_the_docs_strategy_takes_a_win():
    found = {}
    exec(code_blocks("docs/reference/openspiel.md", "python")[0], found)
    view = view_after("tic_tac_toe", [0, 3, 1, 4, 8])
    view.seat = 1
    assert found["Opportunist"]().choose_move(view, Random(0)) == 5


def simple_view(code, moves=(), changes=None):
    state = game_from(code, changes).start(Random(1))
    for move in moves:
        state.apply(move)
    return view_of(state, rng=Random(1))


@pytest.mark.parametrize(
    ("code", "moves", "changes", "best"),
    [
        (TIC_TAC_TOE, ["0 0", "1 1", "0 1"], None, (0, 2)),
        (RACE, [], None, "roll"),
        (BIDS, ["1"], {"int(bid == lowest)": "int(bid == 2)"}, 2),
    ],
    ids=["it blocks a line", "with chance", "with simultaneous moves"],
)
def test_it_finds_the_best_move_in_a_simple_game(code, moves, changes, best):
    assert Mcts(200).choose_move(simple_view(code, moves, changes), Random(1)) == best


def test_in_a_simple_game_its_work_is_counted_and_goes_by_what_a_move_costs(monkeypatch):
    monkeypatch.setattr(simple_search, "process_time", lambda: 0)

    def draws(changes):
        rng, calls = Random(1), []
        rng.choice = lambda moves: calls.append(1) or Random.choice(rng, moves)
        Mcts().choose_move(simple_view(TIC_TAC_TOE, changes=changes), rng, time_limit=0.05)
        return len(calls)

    slow = {"        free =": "        for _ in range(200):\n            pass\n        free ="}
    assert draws(None) == draws(None) > 4 * draws(slow) > 0


def test_it_does_not_search_past_a_simple_games_move_limit():
    changes = adding(member="max_moves = 4", play="assert len(self.rolls) <= 4")
    assert Mcts(50).choose_move(simple_view(RACE, ["roll"] * 2, changes), Random(1)) == "roll"
