from dataclasses import replace
from itertools import combinations

import pytest

from arena.referee import loop, openings, replay
from arena.referee.conditions import Conditions, Limits
from arena.referee.openings import beginning
from arena.referee.plugins.games import find_game
from arena.results.moves import move_rows, seen_moves
from arena.sandbox.host.strategy import LoadedStrategy

FROGS, TIC_TAC_TOE = find_game("frogfinder"), find_game("openspiel:tic_tac_toe")
PLAIN = Conditions("any", {}, Limits(), "process", "seed")


def begun(game, names, rounds, **changes):
    """Return the beginnings of these rounds, with the seats swapped in the even ones."""
    conditions = replace(PLAIN, **{"paired": True, **changes})
    return [beginning(game, conditions, names[:: 1 if n % 2 else -1], n, {}) for n in rounds]


def test_the_two_games_of_a_pair_share_their_deal_and_opening_and_nothing_else():
    games = begun(FROGS, "ab", range(1, 5), openings=3)
    starts = [(seeds.deal, seeds.opening) for seeds in games]
    assert starts[0] == starts[1] != starts[2] == starts[3]
    assert len({seed for seeds in games for seed in seeds.players}) == 8
    assert {len(seeds.opening) for seeds in games} == {3}


def test_unpaired_games_have_a_deal_each():
    assert len({seeds.deal for seeds in begun(FROGS, "ab", range(1, 5), paired=False)}) == 4


@pytest.mark.parametrize("chosen", [3, (("0",), ("1",), ("2", "3"))])
def test_all_players_get_the_same_openings_in_the_same_order_on_deals_of_their_own(chosen):
    pairs = [
        begun(TIC_TAC_TOE, n, range(1, 13, 2), openings=chosen) for n in combinations("abc", 2)
    ]
    assert len({tuple(seeds.opening for seeds in games) for games in pairs}) == 1
    assert len({seeds.deal for games in pairs for seeds in games}) == 18


def test_another_deal_changes_a_random_move_only_where_it_forbids_it():
    one, other = (begun(FROGS, names, range(1, 101, 2), openings=2) for names in ("ab", "cd"))
    assert sum(a.opening == b.opening for a, b in zip(one, other, strict=True)) > 35


def test_a_books_order_comes_from_the_seed_and_starts_again_at_its_end():
    book = tuple((str(square),) for square in range(9))
    first, other = (
        [
            seeds.opening
            for seeds in begun(TIC_TAC_TOE, "ab", range(1, 37, 2), openings=book, seed=s)
        ]
        for s in "12"
    )
    assert (sorted(first[:9]), first[9:]) == (list(book), first[:9])
    assert other != first


def test_an_opening_that_ends_the_game_is_drawn_again():
    for seeds in begun(TIC_TAC_TOE, "ab", range(1, 41, 2), openings=8):
        state = TIC_TAC_TOE.start(seeds.chance())
        assert [*map(state.apply, seeds.opening)] == list(seeds.opening)
        assert (len(seeds.opening), state.termination) == (8, None)


def test_a_line_that_a_deal_forbids_gets_another_deal():
    small = find_game("frogfinder", {"size": 3, "frogs": 3})
    for seeds in begun(small, "ab", range(1, 41, 2), openings=(("shoot A1",),)):
        assert "A1" not in small.start(seeds.chance()).setup["red"]


@pytest.mark.parametrize(
    ("name", "rules", "has_chance"),
    [
        ("frogfinder", {}, True),
        ("openspiel:pig", {}, True),
        ("prisoners_dilemma", {"noise": 0.1}, True),
        ("prisoners_dilemma", {}, False),
        ("openspiel:connect_four", {}, False),
    ],
)
def test_chance_is_found_at_the_deal_and_in_mid_game(name, rules, has_chance):
    assert openings.has_chance(find_game(name, rules)) == has_chance


def test_no_strategy_is_asked_for_the_openings_moves_but_its_view_has_them():
    views = []

    class Bot:
        def choose_move(self, view):
            views.append(view)
            return view.legal_moves[0]

    [seeds] = begun(FROGS, "ab", [1], openings=5)
    seats = [LoadedStrategy(Bot, FROGS.observer, Limits()) for _ in "ab"]
    record = loop.Referee(FROGS, "ab", seats, seeds).play()
    assert (record.moves[:5], record.opening) == (seeds.opening, 5)
    assert (len(views), len(views[0].history), views[0].color) == (len(record.moves) - 5, 5, "blue")
    assert [row[2] for row in move_rows(FROGS, [record])][:7] == [None] * 5 + ["b", "a"]
    seen = [each for each in seen_moves(FROGS, record) if each.player]
    assert [each.view.history for each in seen] == [view.history for view in views]
    assert replay.plies_of(FROGS, record, 0)[:2] == [7, 9]
