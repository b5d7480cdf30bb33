"""The reports of the formats in which all who get a place meet the same opponents."""

from math import comb
from statistics import fmean

from arena.results.summary import Summary
from arena.results.wording import certainty, duel_verdict, verdict
from arena.results.wording.layouts.base import Layout
from arena.text import counted
from arena.tournament.formats.duel import DuelFormat
from arena.tournament.formats.gauntlet import Gauntlet
from arena.tournament.formats.round_robin import RoundRobin


def layout(kind: RoundRobin, summary: Summary) -> Layout:
    players = len(summary.standings)
    return _ranked_layout(summary, comb(players - 1, kind.seats - 1))


def gauntlet_layout(kind: Gauntlet, summary: Summary) -> Layout:
    baselines = [name for name in summary.standings["player"] if name in kind.baselines]
    return _ranked_layout(summary, len(baselines))._replace(
        description=f"a gauntlet against {counted(len(baselines), 'baseline')}", baselines=baselines
    )


def _ranked_layout(summary: Summary, meetings: int) -> Layout:
    """Each player with a place has this many `meetings`."""
    placed = summary.standings.dropna(subset="place")["player"]
    if placed.empty:
        return Layout(verdict.NO_GAMES, "", [])
    games_a_meeting = fmean(map(summary.games_of, placed)) / meetings
    return Layout(
        verdict.headline(summary, "score difference"),
        certainty.of_ranking(summary, games_a_meeting),
        [*certainty.circles(summary), *certainty.games_needed(summary, games_a_meeting)],
        unseparated={ahead for ahead, _ in summary.close_calls},
    )


def duel_layout(kind: DuelFormat, summary: Summary) -> Layout:
    run, test = summary.run, kind.test(summary.run)
    headline = duel_verdict.conclusion(test) if run.is_complete else duel_verdict.so_far(test)
    details = [*duel_verdict.scoreline(test), *duel_verdict.times_a_move(summary, kind.players)]
    return Layout(headline, "", details, private_details=duel_verdict.namesakes(run, kind.players))
