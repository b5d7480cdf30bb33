import functools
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


def passing_on(method):
    return lambda *args, **kwargs: method(*args, **kwargs)


def by_position(method):
    return lambda self, *args: method(self, *args)


def with_a_table(method):
    return lambda *args, **kwargs: method(*args, table={}, **kwargs)


def search(depth, view, rng, width=1):
    return rng.choice(view.legal_moves)


def first(self, view):
    return view.legal_moves[0]


class Chooser:
    def __call__(self, rng, view):
        return rng.choice(view.legal_moves)


class Timer:
    def __init__(self, function):
        self.function = function

    def __call__(self, *args, **kwargs):
        return self.function(*args, **kwargs)


CALLABLES = {
    "decorated, with the view alone": passing_on(first),
    "decorated twice": passing_on(by_position(first)),
    "decorated, in another order": passing_on(lambda self, rng, *, view: search(1, view, rng)),
    "decorated, with any keywords": passing_on(lambda self, view, **k: search(1, view, k["rng"])),
    "given more by its decorator": with_a_table(lambda self, table, view: first(self, view)),
    "a partial": staticmethod(functools.partial(search, 2)),
    "a partial with keywords": staticmethod(functools.partial(search, 2, width=3)),
    "a partial method": functools.partialmethod(search, width=3),
    "an object": Chooser(),
    "an object that wraps a function": Timer(lambda view: first(None, view)),
    "passing its arguments on": lambda self, *args, **kwargs: first(self, *args, **kwargs),
    "a wrapper with names of its own": functools.wraps(search)(lambda self, view: first(0, view)),
    "with no names at all": lambda self, *args: search(1, *args),
}


@pytest.mark.parametrize("kind", CALLABLES)
def test_any_callable_can_choose_the_move(kind):
    bot = type("Bot", (), {"choose_move": CALLABLES[kind], "game_over": False})
    assert arena.play_game(bot, Scatter, seed=1).termination == "finished"


def test_after_a_forfeit_game_over_gets_the_position_as_it_stood():
    class Strays:
        def choose_move(self):
            return shoot("Z1")

    forfeited, finished = AnyOrder(), AnyOrder()
    arena.play_game(forfeited, Strays, seed=1)
    arena.play_game(finished, Scatter, seed=1)
    assert (len(forfeited.last.history), bool(forfeited.last.legal_moves)) == (1, True)
    assert finished.last.legal_moves == ()
