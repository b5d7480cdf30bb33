"""`report.html`: the whole run on one page, which needs no network and holds no seed."""

from collections import defaultdict
from math import ceil, floor, isfinite, log10
from typing import Any, NamedTuple

import jinja2
import pandas as pd
from markupsafe import Markup

from arena.referee.conditions import Limits
from arena.report.replays import Replays
from arena.results import verdict
from arena.results.layouts import layout_of
from arena.results.layouts.base import last_rounds
from arena.results.summary import Summary, planned_games
from arena.storage.saved_run import SavedRun
from arena.text import listed

_MAX_BYTES = 4_800_000
_MAX_MOVES, _MAX_MOVES_WHEN_STOPPED = 30_000, 3_000
_MAX_DETAILED = 64  # Players in the heat map and the score distributions.
_MAX_FORFEIT_ROWS = 200
_MAX_MATCHES, _MAX_BRACKET_MATCHES = 1100, 64  # A bracket is as tall as its first round.
_BINS = 24
_AHEAD_LEVEL_BEHIND = "how often it finished ahead, level and behind"

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("arena.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["fixed"] = lambda value, form: format(value, form) if value == value else "–"
_TEMPLATES.filters["points"] = verdict.points


class _Plot(NamedTuple):
    """What the ranking's plot shows."""

    title: str
    column: str
    form: str
    note: str


def render(summary: Summary, stopped: bool = False) -> str:
    run = summary.run
    standings = summary.standings.to_dict("records")
    ranking = [row["player"] for row in standings]
    layout, pairs = layout_of(summary), summary.pairs
    played = [row["player"] for row in standings if row["games"] or not run.is_complete]
    detailed = played[:_MAX_DETAILED]
    opponents = layout.baselines[:_MAX_DETAILED] or detailed
    rows = [name for name in played if name not in layout.baselines]
    rows = rows[: _MAX_DETAILED**2 // len(opponents)]
    shown_pairs = pairs[pairs["player"].isin(rows) & pairs["opponent"].isin(opponents)]
    spec, conditions = run.spec, run.spec.conditions
    describe = _by_score if spec.rank_by == "score" else _by_wins
    plot, crosstable_note, cells = describe(summary, shown_pairs)
    plotted = summary.standings[[plot.column, f"{plot.column}_low", f"{plot.column}_high"]]
    most_matches = _MAX_BRACKET_MATCHES if layout.is_bracket else _MAX_MATCHES
    context = {
        # Only what may be published: the conditions also have the seed.
        "name": spec.name,
        "game": conditions.game,
        "isolation": conditions.isolation,
        "rules": conditions.rules,
        "time_limits": _time_limits(conditions.limits),
        "seats_title": verdict.seats_title(spec.seats),
        "excluded": [(p.name, p.exclusion.message) for p in spec.players if p.exclusion],
        "stored": run.count,
        "planned": None if run.is_complete else planned_games(run),
        "layout": layout,
        "rounds": last_rounds(layout.rounds, most_matches),
        "ranks": {name: rank for rank, name in enumerate(ranking)},
        "standings": standings,
        "plot": plot,
        "axis": _axis(plotted.min().min(), plotted.max().max()),
        "crosstable_note": crosstable_note,
        "rows": rows,
        "opponents": opponents,
        "is_cropped": len({*rows, *opponents}) < len(played),
        "pairs": {(row["player"], row["opponent"]): row for row in cells.to_dict("records")},
        "scores": _histograms(run, detailed),
        "seats": summary.seats.to_dict("records"),
        "forfeits": run.forfeits(),
        "max_forfeit_rows": _MAX_FORFEIT_ROWS,
        "timing": summary.timing.set_index("player").loc[ranking].reset_index().to_dict("records"),
    }
    template = _TEMPLATES.get_template("report.html")
    bare = template.render(context, embedded=0, data="")
    replays = Replays(run, ranking)
    max_moves = _MAX_MOVES_WHEN_STOPPED if stopped else _MAX_MOVES
    replays.fill(_MAX_BYTES - len(bare.encode()), max_moves, layout.lists_last_games)
    # With no "<" in it, nothing in the data can end its script element.
    return template.render(context, embedded=len(replays), data=Markup(replays.to_json()))


def _by_wins(summary: Summary, pairs: pd.DataFrame) -> tuple[_Plot, str, pd.DataFrame]:
    """Return the plot, and the crosstable's note and cells. A cell's `heat` is from -1 to 1."""
    plot = _Plot(
        "Elo", "elo", "+z.0f", "Bradley–Terry ratings, centered on zero, with 95% intervals."
    )
    note = "The row's share of the points, and its wins, draws and losses."
    if len(summary.run.spec.seats) > 2:
        note = f"The row's share of the points between the two, and {_AHEAD_LEVEL_BEHIND}."
    share = (pairs["wins"] + pairs["draws"] / 2) / pairs["games"]
    return plot, note, pairs.assign(shown=share.map("{:.0%}".format), heat=2 * share - 1)


def _by_score(summary: Summary, pairs: pd.DataFrame) -> tuple[_Plot, str, pd.DataFrame]:
    form = verdict.score_format(summary)
    plot = _Plot(
        "Mean score", "mean_score", form, "Mean scores against this field, with 95% intervals."
    )
    note = f"The row's mean score in its games with the column, and {_AHEAD_LEVEL_BEHIND}."
    scores = pairs["mean_score"]
    heat = (2 * (scores - scores.min()) / (scores.max() - scores.min()) - 1).fillna(0)
    return plot, note, pairs.assign(shown=scores.map(f"{{:{form}}}".format), heat=heat)


def _axis(low: float, high: float) -> dict[str, Any] | None:
    """Return round ends and ticks around a range."""
    if not (isfinite(low) and isfinite(high) and high > low):
        return None
    step = _round_step((high - low) / 6)
    ticks = [step * n for n in range(floor(low / step), ceil(high / step) + 1)]
    return {"low": ticks[0], "span": ticks[-1] - ticks[0], "ticks": ticks}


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
        end = start + width - whole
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
