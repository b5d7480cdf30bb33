import random

import pytest

import arena
from arena.frogfinder import shoot
from arena_strategies.scatter import Scatter


class AnyOrder:
    def choose_move(self, time_limit=None, *, rng=None, view):
        self.got = (time_limit, type(rng))
        return view.legal_moves[0]

    def game_over(self, view, /):
        self.last = view


class Everything:
    @staticmethod
    def choose_move(**given):
        assert given.keys() == {"view", "rng", "time_limit"}
        return given["view"].legal_moves[0]


def test_arguments_are_passed_by_name_whatever_their_order_and_default():
    strategy = AnyOrder()
    record = arena.play_game(strategy, Everything, seed=1)
    assert strategy.got == (1.0, random.Random)
    assert (record.players, record.termination) == (("AnyOrder", "Everything"), "finished")
    assert (strategy.last.my_score, strategy.last.opponent_score) == record.scores
    assert [str(event.move) for event in strategy.last.history] == list(record.moves)


def test_a_misspelled_keyword_only_argument_is_an_error():
    class Typo:
        def choose_move(self, *, veiw): ...

    with pytest.raises(TypeError, match='Did you mean "view"'):
        arena.play_game(Typo, Scatter)


def test_play_game_repeats_from_a_seed_and_leaves_the_global_generator_alone():
    before = random.getstate()
    first, again, other = (arena.play_game(Scatter, "deducer", seed=seed) for seed in (0, "0", 1))
    assert first == again != other
    assert (first.result, first.winner) == (0, "deducer")
    assert random.getstate() == before


def test_play_game_lets_exceptions_through_and_forfeits_illegal_moves():
    class Divides:
        def choose_move(self):
            return 1 / 0

    class Strays:
        def choose_move(self):
            return shoot("Z1")

    with pytest.raises(ZeroDivisionError):
        arena.play_game(Divides, Scatter)
    record = arena.play_game(Strays, Scatter)
    assert (record.termination, record.result) == ("illegal_move", 0)


def test_a_strategys_view_equals_the_states_own():
    from arena.frogfinder import position

    views = []

    class Keeps(Scatter):
        def choose_move(self, view, rng):
            views.append(view)
            return rng.choice(view.legal_moves)

    record = arena.play_game("random", Keeps, seed=2)
    plies = range(1, len(record.moves), 2)
    assert views == [position(**record.setup, moves=record.moves[:ply]) for ply in plies]
