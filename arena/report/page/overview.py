"""What the page shows with no script: the statistics, the crosstable and the other tables."""

from collections import defaultdict
from collections.abc import Sequence
from math import ceil, floor, isfinite, log10
from typing import Any

import numpy as np
import pandas as pd

from arena.referee.conditions import Limits
from arena.report.page.file_names import FileNames
from arena.results.storage.saved_run import SavedRun
from arena.results.summary import Summary, planned_games
from arena.results.wording import shown_standings, verdict
from arena.results.wording.layout import Layout, last_rounds
from arena.text import listed

_MAX_DETAILED = 64  # Players in the heat map and the score distributions.
_MAX_FORFEIT_ROWS = 200
_MAX_MATCHES = 1100
_MOST_IN_A_BRACKET_COLUMN = 8  # More would not fit a projector, so a larger round is a list.
_BINS = 24
_AHEAD_LEVEL_BEHIND = "how often it finished ahead, level and behind"


def context(summary: Summary, layout: Layout, file_names: FileNames) -> dict[str, Any]:
    """Return only what may be published: the run's conditions also have the seed."""
    run, standings = summary.run, summary.standings.to_dict("records")
    spec, conditions = run.spec, run.spec.conditions
    ranking = [row["player"] for row in standings]
    played = [row["player"] for row in standings if row["games"] or not run.is_complete]
    return {
        "name": spec.name,
        "game": conditions.game,
        "isolation": conditions.isolation,
        "rules": conditions.rules,
        "time_limits": _time_limits(conditions.limits),
        "excluded": file_names.hidden_in_exclusions(spec.exclusions),
        "excluded_counts": spec.excluded_counts,
        "stored": run.count,
        "planned": None if run.is_complete else planned_games(run),
        "layout": layout,
        **_rounds(layout),
        "ranks": {name: rank for rank, name in enumerate(ranking)},
        "standings": standings,
        "places": shown_standings.keys(summary, layout)[0].cells,
        "columns": shown_standings.columns(summary, layout, join_record=True),
        "plain_columns": shown_standings.plain_columns(summary, layout),
        "notes": shown_standings.notes(summary, layout),
        "plot": _plot(summary),
        "crosstable": _crosstable(summary, played, layout.baselines),
        "scores": _histograms(run, played[:_MAX_DETAILED]),
        "seats_title": verdict.seats_title(spec.seats),
        "seat_columns": shown_standings.seat_columns(summary),
        "seat_shares": summary.seats["share"].fillna(0).tolist(),
        "forfeits": [
            row._replace(first_detail=file_names.hidden_in(row.player, row.first_detail))
            for row in run.forfeits()
        ],
        "max_forfeit_rows": _MAX_FORFEIT_ROWS,
        "timing": summary.timing.set_index("player").loc[ranking].reset_index().to_dict("records"),
    }


def _rounds(layout: Layout) -> dict[str, Any]:
    """Split the rounds into those that are lists of matches, and a bracket's columns."""
    rounds, most = last_rounds(layout.rounds, _MAX_MATCHES), _MOST_IN_A_BRACKET_COLUMN
    bracket = [each for each in rounds if layout.is_bracket and len(each.matches) <= most]
    return {
        "listed_rounds": rounds[: len(rounds) - len(bracket)],
        "bracket": bracket,
        "rounds_to_come": [each for each in layout.rounds_to_come if len(each.matches) <= most],
        "has_earlier_rounds": len(rounds) < len(layout.rounds),
    }


def _plot(summary: Summary) -> dict[str, Any] | None:
    """Return an axis with round ticks, and for each player a value between its limits."""
    by_score = summary.run.spec.rank_by == "score"
    column = "mean_score" if by_score else "lead"
    values = summary.standings[[column, f"{column}_low", f"{column}_high"]].to_numpy(float)
    finite = [*values[np.isfinite(values)], *([] if by_score else [0])]
    if not finite or (low := min(finite)) == (high := max(finite)):
        return None
    step = _round_step((high - low) / 3.5)
    ticks = [step * n for n in range(floor(low / step), ceil(high / step) + 1)]

    def percent(value: float) -> float:
        return round(float(np.clip(100 * (value - ticks[0]) / (ticks[-1] - ticks[0]), 0, 100)), 2)

    return {
        "title": "Mean score" if by_score else "Lead over the next",
        "ticks": [(tick, percent(tick)) for tick in ticks],
        "zero": percent(0) if ticks[0] <= 0 <= ticks[-1] else None,
        "rows": [(*map(percent, row), bool(np.isinf(row).any())) for row in values],
    }


def _crosstable(summary: Summary, played: list[str], baselines: Sequence[str]) -> dict[str, Any]:
    opponents = (baselines or played)[:_MAX_DETAILED]
    most_rows = _MAX_DETAILED**2 // max(len(opponents), 1)
    rows = [name for name in played if name not in baselines][:most_rows]
    pairs = summary.met_pairs
    pairs = pairs[pairs["player"].isin(rows) & pairs["opponent"].isin(opponents)]
    by_score = summary.run.spec.rank_by == "score"
    note, cells = _by_score(summary, pairs) if by_score else _by_wins(summary, pairs)
    return {
        "note": note,
        "rows": rows,
        "opponents": opponents,
        "is_cropped": len({*rows, *opponents}) < len(played),
        "cells": {(row["player"], row["opponent"]): row for row in cells.to_dict("records")},
    }


def _by_wins(summary: Summary, pairs: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    """Return the crosstable's note and cells. A cell's `heat` is from -1 to 1."""
    note = "The row's share of the points, and its wins, draws and losses."
    if len(summary.run.spec.seats) > 2:
        note = f"The row's share of the points between the two, and {_AHEAD_LEVEL_BEHIND}."
    share = (pairs["wins"] + pairs["draws"] / 2) / pairs["games"]
    return note, pairs.assign(shown=share.map("{:.0%}".format), heat=2 * share - 1)


def _by_score(summary: Summary, pairs: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    note = f"The row's mean score in its games with the column, and {_AHEAD_LEVEL_BEHIND}."
    scores, form = pairs["mean_score"], verdict.score_format(summary)
    heat = (2 * (scores - scores.min()) / (scores.max() - scores.min()) - 1).fillna(0)
    return note, pairs.assign(shown=scores.map(f"{{:{form}}}".format), heat=heat)


def _round_step(least: float) -> float:
    magnitude = 10.0 ** floor(log10(least))
    return next(magnitude * factor for factor in (1, 2, 5, 10) if magnitude * factor >= least)


def _histograms(run: SavedRun, players: list[str]) -> dict[str, Any] | None:
    """Count each player's scores, in bins that all share."""
    if not (scores := run.score_range()):
        return None
    low, high, whole = scores
    # Whole scores need whole bins, or some bins would hold more possible scores than others.
    width = max(ceil((high - low + 1) / _BINS), 1) if whole else (high - low) / (_BINS - 0.5) or 1
    bins = int((high - low) / width) + 1
    counts: dict[str, list[int]] = defaultdict(lambda: [0] * bins)
    for player, index, games in run.score_histogram(low, width):
        counts[player][index] = games
    labels = []
    for start in (low + index * width for index in range(bins)):
        end = start + width - 1 if whole else start + width
        labels.append(f"{start:.6g}" if end == start else f"{start:.6g} to {end:.6g}")
    return {"low": low, "high": high, "labels": labels, "counts": {p: counts[p] for p in players}}


def _time_limits(limits: Limits) -> str:
    parts = []
    if limits.game_seconds:
        parts.append(f"a time bank of {limits.game_seconds:,.10g} s a game")
    if limits.increment_seconds:
        parts.append(f"an increment of {1000 * limits.increment_seconds:,.10g} ms")
    if isfinite(limits.move_seconds):
        parts.append(f"a limit of {1000 * limits.move_seconds:,.10g} ms")
    return listed(parts)
