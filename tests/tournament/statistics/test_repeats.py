from random import Random

import pytest

from arena.tournament.formats.duel import DuelFormat
from arena.tournament.formats.duel_tally import Tally
from arena.tournament.formats.matches import GameDigest
from arena.tournament.statistics.repeats import RepeatCounter
from made_up import equals_with_lines, estimated


def counted(games, deals=(0,), moves=3):
    """`games` has a line of play and its points for each game."""
    counter = RepeatCounter()
    for number, (line, points) in enumerate(games):
        counter.add("ab", deals[number % len(deals)], line, moves, points)
    return counter


def worth(games, **options):
    return len(games) * counted(games, **options).weight


def test_games_that_repeat_equally_often_are_worth_their_distinct_games():
    assert worth([(0, 1), (1, 0), (2, 1)] * 50) == pytest.approx(3)


def test_so_are_those_that_repeat_unevenly_if_that_shifts_nothing():
    assert worth([(0, 1)] * 900 + [(line, 1) for line in range(1, 100)]) == pytest.approx(100)


def test_one_lucky_line_that_decides_the_result_is_worth_about_one_game():
    games = [("main", 1)] * 900 + [(line, line % 2) for line in range(100)]
    assert counted(games).distinct == 101
    assert 1 < worth(games) < 1.5


def test_games_are_never_worth_less_than_kishs_sample_size():
    games = [(line, 1) for line in range(10)] * 100 + [(line, 0) for line in range(10, 1010)]
    assert worth(games) == pytest.approx(2000**2 / (10 * 100**2 + 1000))


@pytest.mark.parametrize("options", [{"deals": (0, 1)}, {"moves": 2}])
def test_with_chance_or_a_single_turn_every_game_is_a_fair_draw(options):
    counter = counted([(0, 1)] * 100, **options)
    assert (counter.weight, counter.distinct, counter.only_repeats) == (1, 100, False)


def test_a_new_game_starts_the_count_of_repeats_in_a_row_again():
    assert [counted([(0, 1)] * games).only_repeats for games in (20, 21)] == [False, True]
    assert not counted([(0, 1)] * 20 + [(1, 1)] + [(0, 1)] * 19).only_repeats


BOTS = {"deterministic": ((1,), 1), "three lines": ((1, 1, 1), 1), "three each": ((1, 1, 1), 2)}
each_field = pytest.mark.parametrize("games", [2, 20, 60])
each_kind = pytest.mark.parametrize("bots", BOTS)


@pytest.mark.slow
@each_field
@each_kind
@pytest.mark.parametrize("rank_by", ["wins", "score"])
def test_equals_who_repeat_themselves_are_seldom_settled(games, bots, rank_by):
    """`python -m benchmarks intervals` measures the share. Counting repeats settles half."""
    rng, fields = Random(games), 20
    plays = (equals_with_lines(rng, *BOTS[bots]) for _ in range(fields))
    leads = (estimated("ab", games, play, rank_by=rank_by).leads[0] for play in plays)
    assert sum(lead.is_significant for lead in leads) <= 3  # At 5%, 4 would be rare.


@pytest.mark.slow
@each_field
@each_kind
@pytest.mark.parametrize("rank_by", ["wins", "score"])
def test_nor_does_a_duel_between_them_come_near_h1_at_any_time(games, bots, rank_by):
    rng, duel = Random(games), DuelFormat(games, ("a", "b"), zero_sum=True, rank_by=rank_by)
    for _ in range(8):
        play, tally = equals_with_lines(rng, *BOTS[bots]), Tally("a", duel.measure, paired=False)
        for number in range(games):
            players = ("a", "b") if number % 2 else ("b", "a")
            game = play(type("Pairing", (), {"players": players}))
            points = tuple((score + 1) / 2 for score in game["scores"])
            tally.add(GameDigest(players, points, game["scores"], 3, 0, hash(game["moves"])))
            assert duel.test_of(tally).llr < 1.5
