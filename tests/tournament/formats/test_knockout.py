from collections import Counter
from random import Random

import pytest

import arena
from arena.tournament.formats.knockout import Knockout
from simulated import SimulatedRun, by_chance, by_name, drawn, names, printed, saved


def knockout(players, play, games_per_pair=2, **settings):
    return SimulatedRun(
        Knockout(games_per_pair, (*names(players),), **settings), names(players), play
    )


@pytest.mark.slow
@pytest.mark.parametrize("players", [*range(2, 10), 15, 16, 17, 45])
def test_there_is_one_winner_and_the_top_two_seeds_meet_only_in_the_final(players):
    seeds = Random(players).sample(names(players), players)

    def favorites_win(lineup):
        return by_name([seeds.index(name) for name in lineup])

    for play in (by_chance(players), favorites_win):
        run = SimulatedRun(Knockout(2, tuple(seeds)), names(players), play)
        matches = run.format.matches(run.names, run)
        bracket = [match for match in matches if not match.is_for_third_place]
        losses = Counter(n for match in bracket for n in match.players if n != match.winner)
        assert losses == dict.fromkeys(set(seeds) - {run.order()[0]}, 1)
        assert len(matches) - len(bracket) == (players > 3)
        byes = {match.winner for match in matches if match.is_bye}
        assert byes == set(seeds[: 2 ** matches[-1].stage - players])
        assert sorted(run.games) == list(range(1, run.count + 1))
        assert len({pairing[1:] for pairing, _ in run.games.values()}) == run.count
    assert set(matches[-1].players) == set(seeds[:2])
    assert run.order() == seeds


def test_a_tie_gets_ten_more_pairs_of_games_and_then_the_higher_seed_wins():
    run = SimulatedRun(Knockout(3, ("p01", "p00")), names(2), drawn)
    assert run.count == run.format.max_games(run.names) == 23
    assert run.order() == ["p01", "p00"]
    assert [pairing.players[0] for pairing, _ in run.games.values()] == ["p01", "p00"] * 11 + [
        "p01"
    ]
    assert "p01 wins as the higher seed" in printed(saved(run))


def test_the_first_pair_of_games_that_is_not_tied_ends_the_match():
    results = iter([(1, 0), (1, 0), (0.5, 0.5), (0.5, 0.5), (0, 1), (0.5, 0.5)])
    run = knockout(2, lambda players: next(results))
    assert [saved(run, range(count + 1)).planned_games for count in range(7)] == [
        2,
        2,
        4,
        4,
        6,
        6,
        6,
    ]
    report = printed(saved(run))
    assert "Final (2) p01 (1) p00 3.5 - 2.5 tie-break" in report
    assert "p01 wins, after beating p00 in the final, 3.5 to 2.5." in report


def test_place_goes_by_the_round_reached_and_then_by_the_seed():
    def later_name_wins(players):
        return by_name(players)[::-1]

    run = saved(knockout(8, later_name_wins, top=6))
    results = arena.load(".")
    # p05 and p04 put out p02 and p03, and then the two top seeds.
    assert [int(name[1:]) for name in results.standings.player] == [5, 4, 1, 0, 2, 3, 6, 7]
    assert list(results.standings.place) == list(range(1, 9))
    assert list(results.standings.elo.isna()) == [False] * 6 + [True] * 2
    assert results.matches.astype(object).fillna("").to_numpy().tolist()[:2] == [
        [1, "p00", "", 0, 0, "", "p00"],
        [1, "p03", "p04", 2, 0, 2, "p04"],
    ]
    report = printed(run)
    assert "Quarterfinals (1) p00 bye" in report
    assert "Third place (2) p01 (1) p00 2 - 0" in report
    assert "2 players did not qualify." in report
    assert "too few to show that p05 is stronger than p04" in report


def test_by_score_the_total_decides_a_match():
    def loser_of_the_first_game_scores_more(players, points):
        return (1, 9) if players[0] == "p00" else (1, 2)

    saved(knockout(2, by_name, rank_by="score"), None, loser_of_the_first_game_scores_more)
    assert arena.load(".").matches.iloc[0].tolist()[3:] == [2, 1, 1, "p01", 3, 10]


def test_an_unfinished_bracket_names_no_winner():
    report = printed(saved(knockout(8, by_name), [*range(1, 9), 11, 12]))
    assert list(arena.load(".").standings.player[:4]) == ["p01", "p00", "p03", "p02"]
    assert "incomplete, 10 of 16 games" in report
    assert "The knockout has reached the semifinals." in report
