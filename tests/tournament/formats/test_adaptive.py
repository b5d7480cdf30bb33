from collections import Counter
from random import Random

import pytest

import arena
from arena.tournament.formats.adaptive import Adaptive
from arena.tournament.formats.round_robin import RoundRobin
from simulated import SimulatedRun, by_chance, by_elo, by_name, names, printed, saved


def adaptive(ratings, seed=0, games_per_pair=2, **settings):
    field = dict(zip(names(len(ratings)), ratings, strict=True))
    return SimulatedRun(Adaptive(games_per_pair, **settings), [*field], by_elo(field, Random(seed)))


def stopped(run):
    return run.format.outcome(run.names, run)["stopped"]


def games_of(run):
    return Counter(name for pairing, _ in run.games.values() for name in pairing.players)


@pytest.mark.slow
def test_it_settles_clear_places_early_and_says_so():
    run = adaptive([0] * 10 + [600, 400, 800], top=3)
    assert (run.order()[:3], stopped(run)) == (["p12", "p10", "p11"], "settled")
    assert run.count < 1500
    report = printed(saved(run))
    assert "p12 wins, with 95% confidence." in report
    assert f"It stopped after {run.count} games, with the top 3 places settled." in report
    assert "\n3 p11 settled p" in report
    assert "The lower places are rough" in report
    table = arena.load(".").standings
    assert table.elo.is_monotonic_decreasing
    assert not (table.points / table.games).is_monotonic_decreasing


@pytest.mark.slow
@pytest.mark.parametrize("games_per_pair", [1, 2, 7])
def test_equals_play_until_max_games_on_new_deals_and_the_others_rest(games_per_pair):
    run = adaptive([900, 500, 500] + [0] * 9, 0, games_per_pair, top=2, game_limit=3000)
    assert (run.count, stopped(run)) == (3000 - 3000 % games_per_pair, "max_games")
    assert sorted(run.games) == list(range(1, run.count + 1))
    assert len({pairing[1:] for pairing, _ in run.games.values()}) == run.count
    games = games_of(run)
    assert games["p01"] > 2000
    assert all(16 <= games[name] < 100 for name in run.names[3:])
    first = Counter(pairing.players[0] for pairing, _ in run.games.values())
    assert abs(first["p01"] - games["p01"] / 2) < 10
    report = printed(saved(run))
    assert f"at max_games, after {run.count:,} games, with 1 of the top 2 places settled." in report


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 3, 9, 10, 40])
def test_the_first_stage_is_balanced_and_rates_everyone_even_on_a_small_budget(players):
    for limit in (2 * players, 10_000):
        run = SimulatedRun(Adaptive(2, game_limit=limit), names(players), by_name)
        stage = run.format.next_stage(run.names, saved(run, []))
        games = Counter(name for number in stage.games for name in run.games[number][0].players)
        assert len(games) == players
        assert len(set(games.values())) == 1
        assert saved(run, stage.games) and arena.load(".").standings.elo.notna().all()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("players", "top", "seed"), [(3, 1, 0), (3, 3, 1), (8, 3, 2), (30, 1, 0), (30, 2, 1)]
)
def test_a_circle_is_named_and_never_called_settled(players, top, seed):
    field = Random(seed).sample(names(players), players)

    def play(lineup):
        one, other = map(field.index, lineup)
        if max(one, other) > 2:
            return by_name((one, other))
        return (1.0, 0.0) if (other - one) % 3 == 1 else (0.0, 1.0)

    run = SimulatedRun(Adaptive(2, top), names(players), play)
    outcome = run.format.outcome(run.names, run)
    assert (outcome["stopped"], set(outcome["circle"])) == ("circle", set(field[:3]))
    assert not any(place["is_settled"] for place in outcome["places"])
    report = printed(saved(run))
    assert "There is no clear winner." in report
    assert all(f"{field[n]} beats {field[(n + 1) % 3]}" in report for n in range(3))


@pytest.mark.slow
def test_looking_often_seldom_makes_a_winner_of_an_equal():
    calls = [stopped(adaptive([0, 0], seed, game_limit=1000)) for seed in range(20)]
    assert calls.count("settled") <= 1


@pytest.mark.slow
def test_it_places_the_top_three_better_than_four_times_the_games_in_a_round_robin():
    """`python -m benchmarks.formats` tries 400 fields."""
    errors = Counter()
    for seed in range(6):
        rng = Random(seed)
        ratings = sorted((rng.gauss(0, 200) for _ in range(32)), reverse=True)
        run = adaptive(ratings, seed, top=3, game_limit=1984)
        field = dict(zip(run.names, ratings, strict=True))
        everyone = SimulatedRun(RoundRobin(16), run.names, by_elo(field, rng))
        for each in (run, everyone):
            errors[each.format.name] += sum(
                abs(field[name] - best)
                for name, best in zip(each.order(), ratings[:3], strict=False)
            )
    assert errors["adaptive"] < errors["round_robin"]


def test_a_stage_is_planned_alike_whichever_of_its_games_have_arrived():
    run = SimulatedRun(Adaptive(2, 2, 400), names(8), by_chance(1))
    assert run.format.next_stage(run.names, saved(run, [])).games == range(1, 113)
    stored = saved(run, [*range(1, 113), *range(130, 160)])
    planned = [game for block in run.format.next_blocks(run.names, stored) for game in block]
    assert sorted(planned) == [run.games[number][0] for number in range(113, 169)]
    assert "incomplete, 142 of at most 400 games" in printed(stored)
    assert "too few games to rate" in printed(saved(run, [1]))
