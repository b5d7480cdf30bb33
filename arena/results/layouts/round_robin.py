"""The reports of the formats in which all who get a place meet the same opponents."""

from math import comb

from arena.formats.duel import DuelFormat
from arena.formats.gauntlet import Gauntlet
from arena.formats.round_robin import RoundRobin
from arena.results import certainty, verdict
from arena.results.layouts.base import Layout
from arena.results.summary import Summary
from arena.text import counted


def layout(kind: RoundRobin, summary: Summary) -> Layout:
    players = len(summary.standings)
    return _ranked_layout(summary, comb(players - 1, kind.seats - 1), "score difference")


def gauntlet_layout(kind: Gauntlet, summary: Summary) -> Layout:
    baselines = [name for name in summary.standings["player"] if name in kind.baselines]
    return _ranked_layout(summary, len(baselines), "forfeits or score difference")._replace(
        description=f"a gauntlet against {counted(len(baselines), 'baseline')}", baselines=baselines
    )


def _ranked_layout(summary: Summary, meetings: int, tie_break: str) -> Layout:
    """Each player with a place has this many `meetings`."""
    placed = summary.standings.dropna(subset="place")
    games_a_meeting = float(placed["games"].mean()) / meetings
    return Layout(
        verdict.headline(summary, tie_break),
        certainty.of_ranking(summary, games_a_meeting),
        [*certainty.circles(summary), *certainty.games_needed(summary, games_a_meeting)],
        unseparated={ahead for ahead, _ in summary.close_calls},
    )


def duel_layout(kind: DuelFormat, summary: Summary) -> Layout:
    run = summary.run
    test = kind.test(run.winners())
    stopped = f"The duel is undecided so far, after {counted(run.count, 'game')}."
    stopped += f" {verdict.chance_stronger(test, *kind.players)}"
    headline = verdict.conclusion(test, *kind.players) if run.is_complete else stopped
    times = verdict.times_a_move(summary, kind.players)
    details = [*verdict.scoreline(test), *times, *verdict.duel_caveats(run)]
    return Layout(headline, "", details, private_details=verdict.namesakes(run, kind.players))
