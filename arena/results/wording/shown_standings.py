"""The standings and the seats' results as columns of text, with notes on how to read them."""

from collections.abc import Iterable
from math import isinf, isnan

import pandas as pd

from arena.results.summary import Summary
from arena.results.wording import verdict
from arena.results.wording.layout import Column, Layout, numbers
from arena.tournament.statistics.standings import wilson


def keys(summary: Summary, layout: Layout) -> list[Column]:
    """Return the places and the names."""
    table, unseparated = summary.standings, layout.unseparated
    unmarked = " " if unseparated else ""
    places = [
        ("-" if pd.isna(place) else str(place)) + ("~" if player in unseparated else unmarked)
        for place, player in zip(table["place"], table["player"], strict=True)
    ]
    return [Column("#", places), Column("Player", table["player"].tolist(), is_text=True)]


def columns(summary: Summary, layout: Layout, join_record: bool = False) -> list[Column]:
    """`join_record` puts the wins, draws and losses in one column, so that a phone has room."""
    table, form = summary.standings, verdict.score_format(summary)
    record = [numbers(name[0].upper(), table[name]) for name in ("wins", "draws", "losses")]
    if join_record:
        record = [_joined_record(table)]
    win_rate = numbers("Win\nrate", table["win_rate"], ".1%")
    mean_score = numbers("Mean\nscore", table["mean_score"], form)
    if summary.run.spec.rank_by == "score":
        first = [*(layout.own_columns or []), mean_score, _score_intervals(summary)]
        return [*first, *record, win_rate._replace(is_optional=True), _leads(summary)]
    if layout.own_columns is not None:  # A win rate says little when the opponents differ.
        return [*layout.own_columns, *record, _ratings(summary), _leads(summary)]
    rates = win_rate, _share_intervals(table["win_rate_low"], table["win_rate_high"])
    rest = mean_score._replace(is_optional=True), _ratings(summary), _leads(summary)
    return [verdict.points_column(summary), *record, *rates, *rest]


def deciding_key(summary: Summary, layout: Layout) -> str:
    """Return the column of the standings that the places go by, unless there is a bracket."""
    if summary.run.spec.rank_by == "score":
        return "mean_score"
    return "elo" if layout.by_rating else "points"


def plain_columns(summary: Summary, layout: Layout) -> list[Column]:
    """Return what decides the places, the points and the record, with no interval."""
    keys = dict.fromkeys([deciding_key(summary, layout), "points"])
    plain = [*(plain_column(summary, key) for key in keys), _joined_record(summary.standings)]
    return [_rounds_reached(summary, layout), *plain] if layout.is_bracket else plain


def plain_column(summary: Summary, key: str) -> Column:
    table = summary.standings
    if key == "points":
        return verdict.points_column(summary)
    if key == "mean_score":
        return numbers("Mean score", table[key], verdict.score_format(summary))
    # Without a sign, a rating that is only a bound would pass for a measurement.
    cells = zip(numbers("", table[key], "+z.0f").cells, table["player"], strict=True)
    bounds = summary.rating_bounds
    return Column("Rating", [f"≈ {elo}" if name in bounds else elo for elo, name in cells])


def _rounds_reached(summary: Summary, layout: Layout) -> Column:
    rounds = [r for r in (*layout.rounds, *layout.rounds_to_come) if not r.is_for_third_place]
    last = {side.player: r.title for r in rounds for match in r.matches for side in match.sides}
    titles = [last.get(name, "-") for name in summary.standings["player"]]
    return Column("Reached", titles, is_text=True, is_optional=True)


def _joined_record(table: pd.DataFrame) -> Column:
    rows = table[["wins", "draws", "losses"]].itertuples(index=False)
    return Column("W–D–L", ["–".join(f"{count:,}" for count in row) for row in rows])


def _ratings(summary: Summary) -> Column:
    table, bounds = summary.standings, summary.rating_bounds
    cells = zip(numbers("", table["elo"], "+z.0f").cells, table["player"], strict=True)
    unmarked = " " if bounds else ""
    return Column("Elo", [elo + ("*" if name in bounds else unmarked) for elo, name in cells])


def _leads(summary: Summary) -> Column:
    form = verdict.score_format(summary) if summary.run.spec.rank_by == "score" else "z.0f"

    def shown(lead: float, low: float, high: float) -> str:
        if isnan(low):
            return "-" if isnan(lead) else f"{lead:{form}} ± ?"
        if isinf(high):
            return "unknown" if isinf(low) else f"≥ {low:{form}}"
        return f"≤ {high:{form}}" if isinf(low) else f"{lead:{form}} ± {high - lead:{form}}"

    rows = summary.standings[["lead", "lead_low", "lead_high"]].itertuples(index=False)
    return Column("Lead over\nthe next", [shown(*row) for row in rows])


def _score_intervals(summary: Summary) -> Column:
    table, form = summary.standings, verdict.score_format(summary)
    intervals = [
        f"{low:{form}} to {high:{form}}" if low == low else "-"
        for low, high in zip(table["mean_score_low"], table["mean_score_high"], strict=True)
    ]
    return Column("95%\ninterval", intervals, is_optional=True)


def _share_intervals(lows: Iterable[float], highs: Iterable[float]) -> Column:
    intervals = [
        f"{100 * low:.1f}-{100 * high:.1f}" if low == low else "-"
        for low, high in zip(lows, highs, strict=True)
    ]
    return Column("95%\ninterval", intervals, is_optional=True)


def notes(summary: Summary, layout: Layout) -> list[str]:
    """Explain the columns, and only those marks that are in use."""
    table, by_score = summary.standings, summary.run.spec.rank_by == "score"
    sentences = []
    if by_score:
        sentences.append("Leads are in score, with 95% intervals.")
    elif table["elo"].notna().any():
        zero = summary.anchor or "the field's mean"
        sentences.append(f"Leads are in Elo, with 95% intervals. 0 Elo is {zero}.")
    if sentences and summary.close_calls:
        sentences.append("A lead could be luck if its interval includes 0.")
    if layout.unseparated:
        sentences.append("~ marks a player not yet separated from the next.")
    if not by_score and summary.rating_bounds:
        sentences.append("* marks a rating that is only a bound, not a measurement.")
    if any(isinf(lead.high - lead.low) for lead in summary.leads.values()):
        sentences.append(
            "Where one side took every point, the games cannot show how large the gap is, so the "
            "lead is only a bound, or is unknown."
        )
    return sentences


def seat_columns(summary: Summary) -> list[Column]:
    """Return the outcomes, and then how often each came about."""
    table, seats = summary.seats, summary.run.spec.seats
    total = pd.Series(summary.run.count, table.index)
    outcomes = [*range(len(seats)), None]
    worth = [summary.evidence.games_behind_seat_share(seat, summary.run.count) for seat in outcomes]
    return [
        Column("Outcome", [*(f"{seat} won" for seat in seats), "draw"], is_text=True),
        numbers("Games", table["games"]),
        numbers("Share", table["share"], ".2%"),
        _share_intervals(*wilson(table["games"], total, worth)),
    ]
