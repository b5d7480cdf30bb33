import pytest

from arena.tournament.statistics.top_places import top_places


def assess(results, top=1, look=1):
    """A result is two one-letter names, their points, and perhaps their forfeits."""
    rows = [(pair, sums[:2], sums[2:] or (0, 0)) for pair, sums in results.items()]
    return top_places(sorted(set("".join(results))), rows, top, look)


def test_the_levels_of_all_looks_add_up_to_five_percent():
    levels = [2 * (1 - assess({"ab": (1, 1)}, look=look).needed) for look in range(1, 91)]
    assert sum(levels) == pytest.approx(0.05 * 0.9)


def test_a_lead_that_settles_a_first_look_does_not_settle_a_late_one():
    assert [assess({"ab": (65, 35)}, look=look).state for look in (1, 30)] == ["settled", "open"]


def test_a_perfect_score_is_settled_although_its_rating_is_unsure():
    assert assess({"ab": (8, 0)}).places == [("a", "b", pytest.approx(0.9996, abs=1e-4), True)]


def test_a_place_is_open_while_the_one_above_is():
    top = assess({"ab": (51, 49), "ac": (50, 5), "bc": (50, 5)}, top=3)
    assert [(p.player, p.rival, p.is_settled) for p in top.places][:2] == [
        ("a", "b", False),
        ("b", "a", False),
    ]
    assert top.places[2].is_settled
    assert top.allocate(10) == {("a", "b"): 10}


def test_a_pair_that_is_only_just_settled_gets_no_more_games():
    assert assess({"ab": (51, 49), "ac": (60, 30), "bc": (60, 30)}).allocate(999) == {
        ("a", "b"): 999
    }


def test_ratings_that_the_two_players_own_games_contradict_settle_nothing():
    top = assess({"ab": (200, 0), "bc": (200, 0), "ca": (4, 0)})
    assert top.places == [("a", "c", pytest.approx(0.01, abs=0.001), False)]
    assert top.allocate(3) == {("a", "c"): 3}


def test_who_always_loses_gets_no_games_even_with_wins_by_forfeit():
    results = {"ab": (3, 3), "al": (5, 0), "bl": (5, 0), "lf": (4, 0, 0, 4), "af": (6, 0, 0, 6)}
    assert assess(results, top=2, look=30).allocate(100) == {("a", "b"): 100}


def test_who_lost_only_to_the_best_two_may_still_be_third():
    results = {"ac": (9, 0), "bc": (9, 0), "ad": (8, 1), "bd": (8, 1), "ab": (90, 10)}
    assert ("c", "d") in assess(results, top=3).allocate(10)


def test_two_who_always_forfeit_do_not_play_on_for_a_place():
    results = {"af": (6, 0, 0, 6), "ag": (6, 0, 0, 6), "fg": (3, 3, 3, 3)}
    top = assess(results, top=2)
    assert top.places == [("a", None, 1, True), ("f", None, None, False)]
    assert (top.state, top.allocate(10)) == ("uncontested", {})


def test_players_whom_no_games_connect_have_no_places_yet():
    assert assess({"ab": (1, 0), "cd": (1, 0)}) is None


def test_a_lead_in_rating_must_be_confirmed_against_each_rival():
    results = {"ab": (40, 10), "bc": (40, 10)}
    assert assess(results).places[0][2:] == (pytest.approx(1, abs=1e-4), False)
    assert assess(results).allocate(10)["a", "c"] >= 2
    states = [assess(results | {"ac": own}).state for own in [(1, 0), (2, 0), (4, 4), (5, 5)]]
    assert states == ["open", "settled", "open", "settled"]
