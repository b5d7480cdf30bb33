from collections import Counter
from itertools import islice, permutations
from types import SimpleNamespace

import pytest

from arena.formats.round_robin import RoundRobin
from driving import record

NO_GAMES = SimpleNamespace(count=0)


def names(count):
    return [f"p{number:02}" for number in range(count)]


def pairings(players, games_per_pair):
    blocks = RoundRobin(games_per_pair).next_blocks(players, NO_GAMES)
    return [pairing for block in blocks for pairing in block]


def test_games_are_numbered_round_by_round_and_the_seats_alternate():
    assert sorted(pairings(["a", "b", "c"], 2)) == [
        (1, 1, ("a", "b")),
        (2, 1, ("a", "c")),
        (3, 1, ("b", "c")),
        (4, 2, ("b", "a")),
        (5, 2, ("c", "a")),
        (6, 2, ("c", "b")),
    ]


@pytest.mark.parametrize(("players", "games_per_pair"), [(2, 450), (5, 12), (40, 24)])
def test_each_number_is_used_once_and_each_pair_plays_each_way_equally(players, games_per_pair):
    games = pairings(names(players), games_per_pair)
    total = RoundRobin(games_per_pair).max_games(players)
    assert sorted(pairing.game for pairing in games) == list(range(1, total + 1))
    assert Counter(pairing.players for pairing in games) == dict.fromkeys(
        permutations(names(players), 2), games_per_pair // 2
    )


def test_the_schedule_is_lazy_and_stays_balanced():
    blocks = islice(RoundRobin(10**8).next_blocks(["a", "b", "c"], NO_GAMES), 6)
    rounds = [(block[0].round_number, block[-1].round_number) for block in blocks]
    assert rounds == [(1, 10)] * 3 + [(11, 20)] * 3


def test_it_is_done_with_its_last_game():
    done = [RoundRobin(2).is_done(names(3), SimpleNamespace(count=count)) for count in (5, 6)]
    assert done == [False, True]


def test_another_runs_game_gets_the_number_that_it_would_be_played_under():
    number = RoundRobin(3).numbering(names(4))
    for game, round_number, players in pairings(names(4), 3):
        assert number(record(99, players, round_number=round_number)) == game
    assert number(record(1, ("p00", "p01"), round_number=4)) is None
    assert number(record(1, ("p00", "stranger"))) is None
