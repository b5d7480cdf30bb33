"""The reports of a Swiss tournament."""

from itertools import groupby

from arena.results.summary import Summary
from arena.results.wording import certainty, verdict
from arena.results.wording.columns import Column
from arena.results.wording.layouts.base import Layout, Round, shown_match
from arena.text import counted
from arena.tournament.formats.swiss import Swiss


def layout(kind: Swiss, summary: Summary) -> Layout:
    rounds, ranking = kind.round_count(summary.run.spec.names), summary.standings["player"].tolist()
    rule, columns = "Place goes by mean score.", []
    if kind.rank_by == "wins":
        assert summary.ranking.merit
        opponents = [verdict.points(summary.ranking.merit[name][1]) for name in ranking]
        columns = [verdict.points_column(summary), Column("Opponents'\npoints", opponents)]
        rule = "Place goes by points, then by fewer forfeits, and then by the opponents' points."
        if summary.ranking.bye_points:
            rule += f" A bye is worth {counted(kind.games_per_pair, 'point')}."
    by_stage = groupby(summary.matches or [], key=lambda match: match.stage)
    return Layout(
        verdict.headline(summary, "the opponents' points"),
        certainty.of_winner(summary),
        [rule, *certainty.circles(summary)],
        description=f"a Swiss of {counted(rounds, 'round')}",
        own_columns=columns,
        rounds=[
            Round(f"Round {stage}", [shown_match(summary, match) for match in matches])
            for stage, matches in by_stage
        ],
        lists_last_games=True,
    )
