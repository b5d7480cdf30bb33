"""What the terminal and a notebook say about how sure a result is."""

from collections import Counter
from io import BytesIO, TextIOWrapper
from pathlib import Path

import pandas as pd
import pytest
from rich.console import Console

import arena
from arena.report.tables import print_run
from arena.results.summary import Summary
from arena.results.wording.format_layouts import layout_of
from arena.tournament.formats.gauntlet import Gauntlet
from arena.tournament.formats.round_robin import RoundRobin
from arena.tournament.formats.swiss import Swiss
from arena.tournament.statistics.leads import Lead
from driving import SMALL, bot, flat, tournament
from simulated import SimulatedRun, by_name, names, printed, saved


def with_wins(wins, games):
    """Return a way to play in which `wins["ab"]` of the games go to a, and the others to b."""
    played = Counter()

    def play(players):
        pair = "".join(sorted(players))
        played[pair] += 1
        winner = pair[played[pair] > wins.get(pair, games)]
        return tuple(float(name == winner) for name in players)

    return play


def round_robin(players, games, stored=None, **wins):
    return saved(SimulatedRun(RoundRobin(games), list(players), with_wins(wins, games)), stored)


@pytest.mark.parametrize(
    ("wins", "sentence"),
    [
        ({}, "The ranking is settled: every lead over the next player is too large to be luck."),
        ({"ab": 11}, "The ranking is not settled, even at the top: 1 of the 3 leads over"),
        ({"bc": 11}, "First place is settled, but not the whole ranking: 1 of the 3 leads over"),
        ({"cd": 11}, "The top 2 places are settled, but not the whole ranking"),
    ],
)
@pytest.mark.slow
def test_the_verdict_follows_the_headline_in_the_terminal_and_in_a_notebook(wins, sentence):
    report = printed(round_robin("abcd", 20, **wins))
    headline, certainty, files = report.rpartition("\n\n")[2].splitlines()
    assert (headline[-11:], certainty[: len(sentence)]) == ("ahead of b.", sentence)
    assert (certainty.count("."), files[:16]) == (1, "The files are in")
    assert f"ahead of b. {sentence}" in repr(arena.load("."))
    assert f"ahead of b. {sentence}" in arena.load(".")._repr_html_()


def test_an_unfinished_ranking_is_never_called_settled():
    report = printed(round_robin("ab", 20, stored=range(1, 20)))
    assert "The ranking is clear so far: the lead is too large to be luck." in report


def test_a_lead_has_its_interval_and_a_rating_that_is_a_bound_has_its_mark():
    report = printed(round_robin("abc", 60, ab=52))
    table = arena.load(".").standings
    assert list(table.lead[:2]) == pytest.approx(list(-table.elo.diff()[1:]))
    assert (table.lead_high[1], table.iloc[-1, -4:-1].isna().all()) == (float("inf"), True)
    margin = table.lead_high[0] - table.lead[0]
    assert f"{table.elo[0]:+.0f} {table.lead[0]:.0f} ± {margin:.0f}\n" in report
    assert f"{table.elo[1]:+.0f} ≥ {table.lead_low[1]:.0f}\n" in report
    assert f"{table.elo[2]:+.0f}* -\n" in report
    assert "* marks a rating that is only a bound" in report
    assert f"<td>{table.elo[2]:+.0f}*</td>" in arena.load(".")._repr_html_()


def test_the_seats_shares_have_wilson_intervals():
    report = printed(round_robin("ab", 100))
    assert "a won 50 50.00% 40.4-59.6\nb won 50 50.00% 40.4-59.6\ndraw 0 0.00% 0.0-3.7" in report
    assert "40.4-59.6" in repr(arena.load("."))


def test_a_circle_is_pointed_out():
    report = printed(round_robin("abcd", 20, ac=0))
    assert "3 players beat each other in a circle: a beats b, b beats c and c beats a." in report


def test_under_rank_by_score_the_lead_is_in_score():
    run = SimulatedRun(RoundRobin(40, rank_by="score"), ["a", "b"], with_wins({"ab": 30}, 40))
    report = printed(saved(run, scores=lambda players, points: [10 * p for p in points]))
    first = arena.load(".").standings.iloc[0]
    assert (first.lead, 2 < first.lead_low < 2.4) == (5, True)
    assert "Leads are in score" in report


@pytest.mark.parametrize(
    ("games", "ending"), [(2, ", unless so few games agreed by luck."), (8, ".")]
)
def test_a_few_scores_that_never_varied_may_be_luck(games, ending):
    report = printed(saved(SimulatedRun(RoundRobin(games, rank_by="score"), names(2), by_name)))
    assert f"the mean scores are exact for this field{ending}" in report.replace("\n", " ")
    assert ("settled" in report, "significant" in report) == (False, False)


def test_more_games_are_not_advised_for_two_who_both_sweep_the_baseline():
    report = printed(saved(SimulatedRun(Gauntlet(9, frozenset({"p02"})), names(3), by_name)))
    assert "These opponents cannot tell p00 and p01 apart" in report
    assert ("unknown" in report, "more games" in report) == (True, False)


def test_a_swiss_with_no_ratings_claims_nothing_about_leads():
    report = printed(saved(SimulatedRun(Swiss(10, 1), names(4), by_name)))
    assert "There are too few games to rate the players." in report
    assert "luck" not in report


def test_baselines_have_no_lead_and_nor_has_the_last_place():
    saved(SimulatedRun(Gauntlet(4, frozenset({"p02"})), names(4), by_name))
    assert list(arena.load(".").standings.lead.isna()) == [False, False, True, True]


@pytest.mark.parametrize(
    ("games", "sentence"), [(2, "are too few to show that p00 is"), (20, "are enough to show that")]
)
def test_a_swiss_says_whether_its_winner_is_the_stronger(games, sentence):
    assert f"These games {sentence}" in printed(
        saved(SimulatedRun(Swiss(games, 3), names(4), by_name))
    )


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
@pytest.mark.slow
def test_large_counts_and_long_names_leave_the_standings_in_one_table_of_80_columns(encoding):
    players = ["a very long name indeed", "another long name", "z"]
    results = iter([(1.0, 0.0), (0.0, 1.0), (0.5, 0.5), (1.0, 0.0)] * 1500)
    run = saved(SimulatedRun(RoundRobin(2000), players, lambda _: next(results)))
    out = Console(file=TextIOWrapper(BytesIO(), encoding), width=80)
    print_run(out, Summary(run))
    text = out.file.buffer.getvalue().decode(encoding)
    assert max(map(len, text.splitlines())) <= 80
    assert text.partition("Crosstable")[0].count("Player") == 1
    assert ("+/-" if encoding == "ascii" else "±") in text


@pytest.mark.processes("none", reports=False)
class TestAnchor:
    @staticmethod
    def run(anchor, *more, **options):
        document = tournament("deducer", "scatter", *more, rules=SMALL, isolation="none")
        document["tournament"] |= {"games_per_pair": 10} | ({"anchor": anchor} if anchor else {})
        return arena.run(document, workers=1, **options)

    @pytest.mark.processes("none")
    def test_it_is_at_zero_in_every_report_and_stays_on_resuming(self):
        results = self.run("scatter", out="run")
        expected = arena.ratings(results.games, anchor="scatter")
        columns = ["elo", "elo_low", "elo_high"]
        pd.testing.assert_frame_equal(pd.read_csv("run/standings.csv")[columns], expected[columns])
        assert "0 Elo is scatter." in repr(arena.load("run"))
        assert "0 Elo is scatter." in Path("run/report.html").read_text()
        with pytest.raises(ValueError, match="anchor changed from scatter to not set"):
            self.run(None, resume="run")

    def test_a_misspelled_one_is_refused_before_anything_is_written(self):
        with pytest.raises(ValueError, match=r'anchor "scater" is not .* Did you mean "scatter"'):
            self.run("scater")
        assert not Path("results").exists()

    def test_one_that_does_not_start_costs_only_a_warning(self, capsys):
        results = self.run("no_method", bot("unfit/no_method"))
        assert "The anchor no_method does not start" in flat(capsys.readouterr().err)
        assert results.standings.elo.sum() == pytest.approx(0, abs=1e-6)

    def test_a_duel_leaves_the_files_anchor_alone(self):
        config = {"tournament": {"anchor": "bayes"}, "rules": SMALL}
        assert arena.duel("random", "scatter", config=config, max_games=2).results.is_complete


def test_a_player_placed_above_a_clearly_stronger_one_is_not_said_to_lead_by_luck():
    summary = Summary(saved(SimulatedRun(Swiss(20, 3), names(4), by_name)))
    summary.leads = {**summary.leads, ("p01", "p02"): Lead(-500, -800, -200)}
    layout = layout_of(summary)
    assert layout.details == ["By rating, p02 is clearly stronger than p01, who is placed higher."]
    assert not layout.too_close
