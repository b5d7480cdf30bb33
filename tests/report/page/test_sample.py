from collections import Counter
from itertools import combinations, islice

import pytest

from arena.referee.record import SeatForfeit
from arena.report.page.sample import in_order
from arena.results.storage.saved_run import Outcome


def round_robin(players, rounds, seats=2):
    sets = list(combinations([f"p{number:03}" for number in range(players)], seats))
    lineups = (each[n % seats :] + each[: n % seats] for n in range(rounds) for each in sets)
    return [Outcome(game, 9, lineup, (), (), ()) for game, lineup in enumerate(lineups, 1)]


def spread(counts):
    return max(counts.values()) - min(counts.values())


@pytest.mark.parametrize(
    ("players", "rounds", "seats", "size"),
    [(30, 10, 2, 100), (30, 10, 2, 1000), (120, 2, 2, 700), (2, 500, 2, 51), (9, 8, 4, 200)],
)
def test_wherever_it_is_cut_it_is_even_over_players_seats_and_pairs(players, rounds, seats, size):
    games = round_robin(players, rounds, seats)
    sample = list(islice(in_order(games, ()), size))
    by_player = Counter(name for game in sample for name in game.players)
    by_seat = Counter(each for game in sample for each in enumerate(game.players))
    by_set = Counter(dict.fromkeys((frozenset(game.players) for game in games), 0))
    by_set.update(frozenset(game.players) for game in sample)
    assert (len(by_player), len(by_seat)) == (players, players * seats)
    assert spread(by_player) <= 2
    assert spread(by_seat) <= 4
    assert spread(by_set) <= 1


def test_every_game_comes_once_unless_it_was_taken_before():
    games = round_robin(5, 6)
    games[7] = games[7]._replace(forfeits=(SeatForfeit(0, 0, "crash", ""),))
    assert sorted(game.game for game in in_order(games, {1, 2})) == [*range(3, 61)]


def test_forfeits_get_every_other_place_and_a_rare_kind_comes_early():
    def with_fault(game):
        if "p000" not in game.players and game.game != 400:
            return game
        kind = "timeout" if game.game == 400 else "crash"
        return game._replace(
            forfeits=(SeatForfeit(0, game.players.index(min(game.players)), kind, ""),)
        )

    sample = list(islice(in_order([*map(with_fault, round_robin(10, 10))], ()), 40))
    assert 400 in [game.game for game in sample[:4]]
    assert [bool(game.forfeits) for game in sample[::2]] == [True] * 20
    assert sum(not game.forfeits for game in sample) >= 18
