"""What several runs show together. Their players have not all met the same opponents."""

from collections import defaultdict

from arena.results.summary import Summary
from arena.results.wording import certainty, verdict
from arena.results.wording.columns import numbers
from arena.results.wording.layouts.base import Layout
from arena.text import listed, one_line
from arena.tournament.formats.combined import Combined


def layout(kind: Combined, summary: Summary) -> Layout:
    table = summary.standings
    if not summary.run.count:
        headline = verdict.NO_GAMES
    elif summary.run.spec.rank_by == "score":
        headline = "Place goes by mean score, which each player made against its own opponents."
    elif table["elo"].isna().all():
        headline = (
            "No chain of games connects all the players, so there are no ratings. Place goes by "
            "points a game, which each player made against its own opponents."
        )
    else:
        headline = "Place goes by rating, since the players may have met different opponents."
    return Layout(
        headline,
        "",
        [*certainty.circles(summary), *_same_code(summary)],
        unseparated={ahead for ahead, _ in summary.close_calls},
        own_columns=[numbers("Games", table["games"])],
    )


def _same_code(summary: Summary) -> list[str]:
    """Name the first players who are apart only for their names, as a duel's namesakes may be."""
    names = defaultdict(list)
    for player in summary.run.spec.players:
        if player.code_hash:
            names[player.identity].append(player.name)
    return [
        f"{one_line(listed(same))} have the same code and params. To rate them as one, enter them "
        "under one name, as in v2=v2.py."
        for same in names.values()
        if len(same) > 1
    ][:1]
