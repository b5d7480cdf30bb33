from collections import Counter
from itertools import combinations
from math import log2
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.frogfinder import Rules, Square, State, position, shoot
from arena_strategies.bayes import Bayes
from arena_strategies.inference import _exact, frog_chances, number_entropies, sample_frogs
from support import BLUE, RED, random_game


def placements(view):
    """List, by brute force, the placements of the hidden frogs that fit a view."""
    known = view.my_frogs | view.enemy_revealed
    return [
        frozenset(hidden)
        for hidden in combinations(set(view.open_squares) - view.missed, view.frogs_to_find)
        if all(
            len(known.union(hidden).intersection(view.neighbors(square))) == count
            for square, count in view.counts.items()
        )
    ]


@st.composite
def small_views(draw):
    size, frogs = draw(st.sampled_from([(2, 1), (3, 2), (3, 4), (4, 3), (4, 6), (5, 3), (6, 2)]))
    states = list(random_game(Rules(size=size, frogs=frogs), draw(st.integers(0, 10**6))))
    return draw(st.sampled_from(states)).view(draw(st.sampled_from(["red", "blue"])))


def riddled(rules, share, seed):
    """Return red's view, and blue's frogs, after shots on a share of the empty squares."""
    rng = Random(seed)
    squares = [Square(col, row) for col in range(rules.size) for row in range(rules.size)]
    rng.shuffle(squares)
    red, blue = squares[: rules.frogs], squares[rules.frogs : 2 * rules.frogs]
    empty = squares[2 * rules.frogs :]
    state = State(red, blue, rules)
    for square in empty[: round(share * len(empty))]:
        state.apply(shoot(square))
    return state.view("red"), blue


@settings(max_examples=200)
@given(small_views())
@pytest.mark.slow
def test_chances_equal_brute_force(view):
    fitting = placements(view)
    expected = {s: sum(s in frogs for frogs in fitting) / len(fitting) for s in view.open_squares}
    assert frog_chances(view) == pytest.approx(expected, abs=1e-12)


@settings(max_examples=100)
@given(small_views())
@pytest.mark.slow
def test_entropies_equal_brute_force(view):
    fitting = placements(view)
    for square, bits in number_entropies(view).items():
        around = view.neighbors(square)
        shown = Counter(len(frogs.intersection(around)) for frogs in fitting if square not in frogs)
        shares = [count / shown.total() for count in shown.values()]
        assert bits == pytest.approx(-sum(share * log2(share) for share in shares), abs=1e-9)


@given(small_views())
@pytest.mark.slow
def test_a_sample_fits_the_view(view):
    assert sample_frogs(view, Random(1)) in placements(view)


@pytest.mark.slow
def test_every_fitting_placement_is_drawn_equally_often():
    # The two numbers may share one frog, or have one each.
    view = position(["D4", "C4"], ["B2", "D3"], ["shoot A1", "shoot C1"], Rules(size=4, frogs=2))
    fitting, rng = placements(view), Random(1)
    drawn = Counter(sample_frogs(view, rng) for _ in range(400 * len(fitting)))
    assert set(drawn) == set(fitting)
    assert all(320 < times < 480 for times in drawn.values())


def test_certainties_are_exactly_zero_and_one():
    chances = frog_chances(position(RED, BLUE, ["shoot A2", "shoot B1", "guess A3", "guess B3"]))
    assert chances[Square.parse("A1")] == 1
    assert chances[Square.parse("A3")] == 0


@pytest.mark.slow
def test_chances_are_calibrated_in_real_games(play):
    expected, found, squares = Counter(), Counter(), Counter()
    for seed in range(250):
        state, turns = play(Bayes(), Bayes(), seed)
        for view, _ in turns[::3]:
            enemy = state.view("blue" if view.color == "red" else "red").my_frogs
            for square, chance in frog_chances(view).items():
                tenth = round(10 * chance)
                expected[tenth] += chance
                found[tenth] += square in enemy
                squares[tenth] += 1
    for tenth in (0, 1, 2, 3, 5, 10):
        assert squares[tenth] > 100
        assert abs(found[tenth] - expected[tenth]) / squares[tenth] < 0.03


@pytest.mark.parametrize("size", [12, 26])
def test_five_lone_numbers_are_the_worst_case_and_still_exact(size):
    shots = ["B2", "F2", "J2", "B6", "F6"]
    red, blue = ["L12", "L11", "L10", "L9", "L8"], ["A1", "E1", "I1", "A5", "E5"]
    view = position(red, blue, [*map(shoot, shots), "guess K12"], Rules(size=size))
    assert Counter(chance for chance in frog_chances(view).values() if chance) == {1 / 8: 40}


@pytest.mark.parametrize("share", [0.05, 0.15, 0.3, 0.6, 1])
def test_no_pattern_of_shots_makes_the_standard_game_inexact(share, monkeypatch):
    monkeypatch.setattr("arena_strategies.inference._belief.Estimate", None)
    for seed in range(40):
        view, blue = riddled(Rules(), share, seed)
        chances = frog_chances(view)
        assert sum(chances.values()) == pytest.approx(5)
        assert all(chances[frog] > 0 for frog in blue)


@pytest.mark.parametrize("share", [0.1, 0.4, 0.8])
@pytest.mark.parametrize(("size", "frogs"), [(12, 25), (26, 30), (26, 120), (26, 280)])
@pytest.mark.slow
def test_large_games_get_estimates_and_samples_that_fit(size, frogs, share):
    view, blue = riddled(Rules(size=size, frogs=frogs), share, 1)
    chances = frog_chances(view)
    assert sum(chances.values()) == pytest.approx(frogs, rel=0.01)
    assert all(chances[frog] > 0 for frog in blue)
    view.assume(sample_frogs(view, Random(1)))


def test_estimates_are_close_to_the_exact_chances(monkeypatch):
    views = [riddled(Rules(size=10, frogs=8), 0.25, seed)[0] for seed in range(10)]
    monkeypatch.setattr(_exact, "ALWAYS_EXACT", 8)
    monkeypatch.setattr(_exact, "_frontier", _exact._frontier.__wrapped__)
    exact = [chance for view in views for chance in frog_chances(view).values()]
    monkeypatch.setattr("arena_strategies.inference._belief.solve_exactly", lambda puzzle: None)
    rough = [chance for view in views for chance in frog_chances(view).values()]
    assert 0 < sum(abs(a - b) for a, b in zip(exact, rough, strict=True)) / len(exact) < 0.02
