"""What the reports make of games that repeat, and of pairs."""

from random import Random

import pandas as pd
import pytest

import arena
from arena.referee.openings import pair_of
from arena.results.summary import Summary
from arena.tournament.formats.adaptive import Adaptive
from arena.tournament.formats.gauntlet import Gauntlet
from arena.tournament.formats.knockout import Knockout
from arena.tournament.formats.round_robin import RoundRobin
from arena.tournament.formats.swiss import Swiss
from driving import crashes, flat
from made_up import earlier_name_wins, equals_with_lines, estimated, game, lucky_deals, played
from simulated import printed

INTERVALS = ["win_rate_low", "win_rate_high", "elo_low", "elo_high", "lead_low", "lead_high"]
INTERVALS += ["mean_score_low", "mean_score_high"]


def standings(*arguments, **options):
    return Summary(played(*arguments, **options)).standings


def test_playing_the_same_games_again_adds_points_and_narrows_no_interval():
    once, often = (standings(RoundRobin(games), "abc", earlier_name_wins) for games in (2, 100))
    pd.testing.assert_frame_equal(often[INTERVALS], once[INTERVALS], atol=1e-3)
    assert (list(often.points), list(often.distinct_games)) == ([200, 100, 0], [4, 4, 4])


@pytest.mark.parametrize(
    "kind",
    [
        RoundRobin(40),
        RoundRobin(40, rank_by="score"),
        Gauntlet(40, frozenset("b")),
        Swiss(40),
        Knockout(40, tuple("abcd")),
        Adaptive(2),
    ],
    ids=lambda kind: f"{kind.name} by {kind.rank_by}",
)
@pytest.mark.slow
def test_no_format_calls_a_few_repeated_games_settled_and_each_says_what_to_do(kind):
    run = played(kind, "abcd", earlier_name_wins)
    report = flat(printed(run))
    assert not (Summary(run).standings.lead_low > 0).any()
    for claim in ("is settled:", "place settled", "with 95% confidence", "show at 95%", "exact"):
        assert claim not in report
    assert f"of the {run.count} games differ" in report
    assert "as with openings = 4 in [tournament]" in report
    assert "need more games" not in report


def test_an_adaptive_run_stops_once_it_only_repeats_and_still_settles_games_that_differ():
    run = played(Adaptive(2), "abcd", earlier_name_wins)
    assert (run.count < 100, run.spec.format.why_stopped(run.spec.names, run)) == (True, "repeats")
    run = played(Adaptive(2), "abcd", lambda each: earlier_name_wins(each, each.game))
    assert run.spec.format.why_stopped(run.spec.names, run) == "settled"


def test_losing_the_same_two_games_again_and_again_does_not_put_a_player_out():
    run = played(Adaptive(2), "ab", earlier_name_wins)
    assert run.spec.format.why_stopped(run.spec.names, run) == "repeats"


def test_a_circle_needs_games_that_differ():
    def circle(moves):
        def play(pairing):
            first_wins = "".join(pairing.players) in ("ab", "bc", "ca")
            return game(1 if first_wins else -1, moves(pairing))

        return Summary(played(RoundRobin(20), "abc", play)).circles

    assert (circle(lambda _: ""), circle(lambda each: each.game)) == ([], [["a", "b", "c"]])


@pytest.mark.parametrize("rank_by", ["wins", "score"])
@pytest.mark.parametrize("why", ["chance", "one turn"])
@pytest.mark.slow
def test_with_chance_or_one_turn_few_different_games_are_as_good_as_many(why, rank_by):
    def play(pairing, moves):
        score = (-2, 1, 1)[pairing.round_number % 3] * (1 if pairing.players[0] == "a" else -1)
        if why == "chance":
            return game(score, moves(pairing), deal=pairing.round_number % 3)
        return game(score, "") | {"moves": (moves(pairing), "b")}

    few, many = (
        standings(
            RoundRobin(60, rank_by=rank_by), "ab", lambda each, moves=moves: play(each, moves)
        )
        for moves in (lambda _: "", lambda each: str(each.game))
    )
    pd.testing.assert_frame_equal(few, many)
    assert list(few.distinct_games) == [60, 60]


def test_variety_in_one_seat_order_does_not_outvote_the_other():
    """The first seat always wins, and b has more ways to do so."""
    table = standings(RoundRobin(200), "ab", lambda p: game(1, p.players[0] == "b" and p.game))
    assert (table.lead[0], list(table.distinct_games)) == (pytest.approx(0), [101, 101])
    assert table.lead_high[0] > 200


def test_repeats_count_once_at_a_table_of_three():
    def play(pairing):
        return {"scores": tuple(map("cba".index, pairing.players)), "moves": tuple("wxyz")}

    once, often = (standings(RoundRobin(games, seats=3), "abc", play) for games in (6, 120))
    pd.testing.assert_frame_equal(often[INTERVALS[:6]], once[INTERVALS[:6]], atol=1e-3)


@pytest.mark.slow
def test_means_that_only_repeat_are_exact_where_outscoring_is_not_the_aim():
    run = played(RoundRobin(20, rank_by="score"), "abc", earlier_name_wins, zero_sum=False)
    table, report = Summary(run).standings, flat(printed(run))
    assert list(table.mean_score_low) == list(table.mean_score_high) == [1, 0, -1]
    assert "the mean scores are exact for this field." in report
    assert ("significant" in report, "settled" in report, "openings" in report) == (False,) * 3


def test_partners_whose_shared_score_varies_are_not_told_that_it_never_did():
    def play(pairing):
        return {"scores": (pairing.game % 7,) * 2, "setup": pairing.game}

    report = flat(printed(played(RoundRobin(20, rank_by="score"), "ab", play, zero_sum=False)))
    assert "The players scored alike in every game" in report
    assert ("No score varied" in report, "settled" in report) == (False, False)


def test_the_seats_interval_counts_a_repeat_once():
    report = printed(played(RoundRobin(100), "ab", earlier_name_wins))
    assert "w won 50 50.00% 9.5-90.5" in report


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.slow
def test_an_analysts_own_ratings_agree_with_the_standings(paired):
    play = lucky_deals(Random(1), {"a": 1, "b": 0, "c": 0}, 0.8) if paired else earlier_name_wins
    results = arena.load(played(RoundRobin(40), "abc", play, paired).folder)
    columns = ["player", "elo", "elo_low", "elo_high"]
    ours = results.standings[columns].sort_values("player", ignore_index=True)
    theirs = arena.ratings(results.games)[columns].sort_values("player", ignore_index=True)
    pd.testing.assert_frame_equal(theirs, ours)
    assert (results.games.evidence != 1).all()


@pytest.mark.parametrize("rank_by", ["wins", "score"])
@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.slow
def test_the_simulations_shortcut_gives_the_reports_leads(paired, rank_by):
    def play():
        if paired:
            return lucky_deals(Random(1), {"a": 0.3, "b": 0}, 0.8, rank_by == "score")
        return equals_with_lines(Random(1), (3, 2, 1), choosers=2)

    summary = Summary(played(RoundRobin(40, rank_by=rank_by), "ab", play(), paired))
    [lead] = estimated("ab", 40, play(), paired, rank_by).leads
    assert list(summary.leads.values()) == [pytest.approx(lead)]


def test_combining_runs_finds_the_repeats_between_them_and_keeps_their_pairs_apart():
    runs = [played(RoundRobin(games), "ab", earlier_name_wins).folder for games in (2, 40)]
    assert list(arena.combine(runs).standings.distinct_games) == [2, 2]

    def sweep(run):
        return lambda pairing: earlier_name_wins(pairing, (run, pairing.game))

    runs = [played(RoundRobin(10), "ab", sweep(run), paired=True).folder for run in (1, 2)]
    combined = arena.combine(runs)
    assert (len(combined.games), set(combined.games.evidence)) == (20, {0.5})


def test_pairs_that_all_ended_level_do_not_make_the_means_exact():
    def play(pairing):
        deal = pair_of(pairing.round_number)
        return game((-2, 2)[deal % 2], "", deal)

    table = standings(RoundRobin(20, rank_by="score"), "ab", play, paired=True)
    assert list(table.mean_score_high) == pytest.approx([0.337] * 2, abs=0.01)


def test_with_chance_scores_that_never_varied_are_not_called_exact():
    def play(pairing):
        return earlier_name_wins(pairing) | {"setup": pairing.game}

    report = flat(printed(played(RoundRobin(20, rank_by="score"), "ab", play)))
    assert "a rare result may not have come up yet" in report
    assert ("exact" in report, "settled" in report) == (False, False)


def test_the_repeats_of_one_who_always_crashes_do_not_call_for_openings():
    def play(pairing):
        if "x" in pairing.players:
            return game(0, "") | crashes(pairing.players.index("x"))
        return earlier_name_wins(pairing, pairing.game)

    assert "differ" not in flat(printed(played(RoundRobin(20), "abx", play)))
