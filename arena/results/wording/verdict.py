"""Results in plain words, for the terminal, the page and a notebook alike."""

from collections.abc import Sequence

from arena.results.summary import Summary
from arena.results.wording.layout import Column
from arena.text import counted, listed
from arena.tournament.statistics.scale import TIE_DIGITS

NO_GAMES = "No game has been played."
NEARLY_SURE = 0.975


def headline(summary: Summary, tie_break: str) -> str:
    """Say who won, and by how much."""
    table, is_final = summary.standings.dropna(subset="place"), summary.is_final
    if not summary.run.count:
        return NO_GAMES
    leaders = table.loc[table["place"] == 1, "player"].tolist()
    if len(leaders) > 1:
        return f"{listed(leaders, most=5)} share first place{'' if is_final else ' so far'}."
    best, by_score = table.iloc[0], summary.run.spec.rank_by == "score"
    possible = best["games"] + round(summary.ranking.bye_points.get(best["player"], 0))
    total = f"{points(best['points'])} of {counted(possible, 'point')}"
    if by_score:
        total = f"a mean score of {best['mean_score']:{score_format(summary)}}"
    if len(table) == 1:
        return f"{best['player']} has {total}{'' if is_final else ' so far'}."
    if not is_final:
        return f"{best['player']} leads so far, with {total}."
    second = table.iloc[1]
    margin, measure = f"ahead of {second['player']}", "mean_score" if by_score else "points"
    gap = best[measure] - second[measure]
    if round(gap, TIE_DIGITS) <= 0:
        margin += f" on {'fewer forfeits' if best['forfeits'] < second['forfeits'] else tie_break}"
    elif by_score:
        shown = format(gap, score_format(summary))
        margin = f"{shown if shown.strip('0.') else f'{gap:.1g}'} {margin}"
    else:
        margin = f"{points(gap)} {margin}"
    return f"{best['player']} wins with {total}, {margin}."


def score_format(summary: Summary) -> str:
    """Return the format for a run's mean scores. Where they decide, it shows more digits."""
    largest = summary.standings["mean_score"].abs().max()
    if summary.run.spec.rank_by != "score":
        return "z.1f" if largest > 3 else "z.2f"
    if 0 < largest < 0.01 or largest > 1e12:
        return "z.4g"
    if largest > 100:
        return "z.1f"
    return "z.2f" if largest > 3 else "z.3f"


def seats_title(seats: Sequence[str]) -> str:
    return f"{seats[0].capitalize()} against {seats[1]}" if len(seats) == 2 else "Wins by seat"


def points(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").removesuffix(".")


def points_column(summary: Summary) -> Column:
    return Column("Points", [points(value) for value in summary.standings["points"]])


def chance(probability: float) -> str:
    """Return a percentage that is never rounded to 0% or 100%."""
    if not 0.001 <= probability <= 0.999:
        return "over 99.9%" if probability > 0.5 else "under 0.1%"
    return format(probability, ".0%" if 0.05 < probability < 0.95 else ".1%")
