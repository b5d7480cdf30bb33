from collections import Counter
from itertools import combinations, islice, permutations
from types import SimpleNamespace

import numpy as np
import pytest

from arena.tournament.formats.blocks import Pairing, block_of
from arena.tournament.formats.round_robin import RoundRobin
from arena.tournament.statistics.bradley_terry import fit
from simulated import names

NO_GAMES = SimpleNamespace(count=0, secret="")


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
    total = RoundRobin(games_per_pair).max_games(names(players))
    assert sorted(pairing.game for pairing in games) == list(range(1, total + 1))
    assert Counter(pairing.players for pairing in games) == dict.fromkeys(
        permutations(names(players), 2), games_per_pair // 2
    )


def test_the_schedule_is_lazy_and_stays_balanced():
    blocks = islice(RoundRobin(10**8).next_blocks(["a", "b", "c"], NO_GAMES), 6)
    rounds = [(min(block).round_number, max(block).round_number) for block in blocks]
    assert rounds == [(1, 10)] * 3 + [(11, 20)] * 3


def test_it_is_done_with_its_last_game():
    done = [RoundRobin(2).is_done(names(3), SimpleNamespace(count=count)) for count in (5, 6)]
    assert done == [False, True]


def test_another_runs_game_gets_the_number_that_it_would_be_played_under():
    number = RoundRobin(3).numbering(names(4), NO_GAMES)
    for pairing in pairings(names(4), 3):
        assert number(pairing._replace(game=99)) == pairing.game
    assert number(Pairing(1, 4, ("p01", "p00"))) is None
    assert number(Pairing(1, 1, ("p00", "stranger"))) is None
    assert number(Pairing(1, 1, ("p01", "p00"))) is None  # Other seats make it another game.


@pytest.mark.parametrize(("players", "seats"), [(3, 3), (23, 3), (11, 4), (10, 8)])
@pytest.mark.slow
def test_every_set_plays_in_every_seat_under_numbers_that_reuse_finds_again(players, seats):
    kind, field = RoundRobin(seats, seats=seats), names(players)
    games = sorted(game for block in kind.next_blocks(field, NO_GAMES) for game in block)
    sets = list(combinations(field, seats))
    assert [game.game for game in games] == list(range(1, kind.max_games(names(players)) + 1))
    assert [tuple(sorted(game.players)) for game in games] == sets * seats
    assert (
        len(set(Counter(seat for game in games for seat in enumerate(game.players)).values())) == 1
    )
    number = kind.numbering(field, NO_GAMES)
    assert all(number(game._replace(game=0)) == game.game for game in games)


def test_nobody_always_sits_behind_the_same_player():
    orders = [game.players for game in block_of("abcd", range(1, 25))]
    assert sorted(orders) == list(permutations("abcd"))
    assert Counter(order.index("a") < order.index("b") for order in orders[:8]) == {
        True: 4,
        False: 4,
    }


def test_a_schedule_too_large_for_memory_starts_at_once():
    [first] = next(RoundRobin(1, seats=4).next_blocks(names(300), NO_GAMES))
    assert (first.round_number, len(set(first.players))) == (1, 4)


def test_with_one_game_a_set_a_name_does_not_decide_the_seat():
    blocks = RoundRobin(1, seats=3).next_blocks(names(20), NO_GAMES)
    seated = Counter(seat for [game] in blocks for seat in enumerate(game.players))
    assert len(seated) == 60
    assert 35 < min(seated.values()) <= max(seated.values()) < 80  # Of 171 games.


@pytest.mark.slow
@pytest.mark.parametrize(
    ("players", "games_per_pair", "seats"),
    [(200, 2, 2), (200, 100, 2), (64, 1, 2), (33, 2, 2), (21, 1, 2), (5, 10, 2), (40, 3, 3)],
)
def test_after_a_tenth_everyone_has_a_fair_share_of_games_and_a_rating(
    players, games_per_pair, seats
):
    kind, field = RoundRobin(games_per_pair, seats=seats), names(players)
    places = {name: place for place, name in enumerate(field)}
    games = (game for block in kind.next_blocks(field, NO_GAMES) for game in block)
    met = np.zeros((players, players))
    for lineup, count in Counter(
        game.players for game in islice(games, kind.max_games(field) // 10)
    ).items():
        for one, other in permutations(lineup, 2):
            met[places[one], places[other]] += count
    assert len(fit(field, met).names) == players
    assert met.sum(axis=1).max() <= 3 * met.sum(axis=1).min()
    if games_per_pair == 2:  # Names often sort by strength, so neighbors would be no fair sample.
        assert np.diagonal(met, 1).astype(bool).mean() < 0.3


@pytest.mark.slow
def test_a_large_field_needs_few_more_processes_than_it_has_players():
    kept, starts = {}, 0
    for block in RoundRobin(2).next_blocks(names(200), NO_GAMES):
        for name in block[0].players:
            starts += kept.pop(name, True)
            kept[name] = False
        while len(kept) > 64:
            del kept[next(iter(kept))]
    assert starts < 8 * 200  # For 19,900 pairs.


def test_the_order_of_play_does_not_follow_from_the_names():
    def pairs(secret):
        blocks = RoundRobin(2).next_blocks(names(8), SimpleNamespace(count=0, secret=secret))
        return [game for block in blocks for game in block]

    assert pairs("one") != pairs("other")
    assert sorted(pairs("one")) == sorted(pairs("other"))
