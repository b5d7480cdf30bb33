"""The summary frames, all derived from two frames of totals."""

from collections.abc import Collection, Mapping, Sequence
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from arena.tournament.statistics.bradley_terry import Array, Fit, Unrated, fit
from arena.tournament.statistics.evidence import Evidence
from arena.tournament.statistics.leads import Lead
from arena.tournament.statistics.mean_scores import MeanScores
from arena.tournament.statistics.scale import PARTS_OF_A_POINT, TIE_DIGITS, Z95

_RECORD = ["games", "wins", "draws", "losses"]
_SLOWEST = ["slowest_game", "slowest_ply"]
# A win is a first place alone or with partners, and a draw one that is shared with an opponent.
SEAT_TOTALS = {
    "player": "player",
    **dict.fromkeys(["seat", *_RECORD, "forfeits", "moves"], "int64"),
    **dict.fromkeys(["seconds", "max_seconds", "wall_moves", "wall_seconds"], "float64"),
    **dict.fromkeys(["watched_seconds", "waited_seconds", "point_parts", "score"], "float64"),
    **dict.fromkeys(_SLOWEST, "Int64"),
}
# A win is finishing ahead of the opponent, and a draw level with it.
PAIR_TOTALS = {
    "player": "player",
    "opponent": "player",
    **dict.fromkeys(_RECORD, "int64"),
    **dict.fromkeys(["score", "score_against"], "float64"),
}
_MEANS = ["mean_score", "mean_score_against"]
_RATING_DIGITS = 3  # Equal records give ratings that differ by the fit's rounding.
_ELO = ["elo", "elo_low", "elo_high"]


def standings(
    seat_totals: pd.DataFrame,
    pair_totals: pd.DataFrame,
    model: Fit | None,
    scores: MeanScores,
    evidence: Evidence,
    bye_points: Mapping[str, float],
    anchor: str | None,
) -> pd.DataFrame:
    """Return the standings in name order, with no places yet."""
    players = pd.DataFrame({"player": scores.names})
    table, paired = _summed(seat_totals, players), _with_means(_summed(pair_totals, players))
    table["points"] = table["point_parts"] / PARTS_OF_A_POINT
    table["points"] += [bye_points.get(name, 0) for name in scores.names]
    table["win_rate"] = table["wins"] / table["games"]
    worth = list(map(evidence.games_behind_win_rate, scores.names, table["games"]))
    table["win_rate_low"], table["win_rate_high"] = wilson(table["wins"], table["games"], worth)
    table["distinct_games"] = table["games"] - list(map(evidence.repeated_games_of, scores.names))
    table["draw_rate"] = table["draws"] / table["games"]
    table["mean_score"] = table["score"] / table["games"]
    table["mean_score_against"] = paired["mean_score_against"]
    table[_ELO] = np.nan
    if model:
        ratings = model.table(anchor).set_index("player")
        table[_ELO] = ratings.reindex(scores.names)[_ELO].to_numpy()
    reach = scores.margins()
    table["mean_score_low"] = table["mean_score"] - reach
    table["mean_score_high"] = table["mean_score"] + reach
    rates = ["win_rate", "win_rate_low", "win_rate_high", "draw_rate"]
    columns = ["player", *_RECORD, "forfeits", "points", *rates, *_MEANS, *_ELO]
    return table[[*columns, "mean_score_low", "mean_score_high", "distinct_games"]]


def usual_merit(table: pd.DataFrame, rank_by: str) -> dict[str, tuple[float, ...]]:
    """Return what each player's place goes by, unless the format has a rule of its own."""
    margin = table["mean_score"] - table["mean_score_against"]
    criteria = {
        "wins": [table["points"] / table["games"], margin],
        "score": [table["mean_score"]],
        "rating": [table["elo"].round(_RATING_DIGITS)],
    }
    merit = [criterion.round(TIE_DIGITS).fillna(-np.inf) for criterion in criteria[rank_by]]
    return dict(zip(table["player"], zip(*merit, strict=True), strict=True))


def with_places(
    table: pd.DataFrame,
    merit: Mapping[str, tuple[float, ...]],
    forfeits: Mapping[str, int],
    last: Collection[str],
    unplaced: Collection[str],
) -> pd.DataFrame:
    """Sort the standings, best first, but with the `last` and then the `unplaced` at the end.

    Forfeits are the first tie-break. Otherwise a loser could gain by crashing at 0 to 0.
    """
    keys = [
        (name not in unplaced, name not in last, merit[name][0], -forfeits[name], *merit[name][1:])
        for name in table["player"]
    ]
    places = pd.Series(keys).rank(method="min", ascending=False).astype("int64")
    table = pd.concat([places.rename("place"), table], axis="columns")
    table = table.sort_values("place", kind="stable", ignore_index=True)
    if unplaced:
        table["place"] = table["place"].astype("Int64").mask(table["player"].isin(list(unplaced)))
    return table


def with_leads(table: pd.DataFrame, leads: Sequence[Lead]) -> pd.DataFrame:
    """Add the leads of the first rows, each over the next. The other rows have none."""
    table = table.join(pd.DataFrame(leads, columns=["lead", "lead_low", "lead_high"], dtype=float))
    return table.assign(distinct_games=table.pop("distinct_games"))  # New columns go last.


def pairs(totals: pd.DataFrame, names: list[str] | None = None) -> pd.DataFrame:
    """Return a row for every two of `names`, or else for every two players who have met."""
    keys = totals[["player", "opponent"]].drop_duplicates()
    if names is not None:
        keys = pd.DataFrame(permutations(names, 2), columns=["player", "opponent"])
    table = _with_means(_summed(totals, keys))
    table["win_rate"] = table["wins"] / table["games"]
    return table[["player", "opponent", *_RECORD, "win_rate", *_MEANS]]


def seats(totals: pd.DataFrame, seat_names: Sequence[str], draws: int) -> pd.DataFrame:
    wins = [totals.loc[totals["seat"] == seat, "wins"].sum() for seat in range(len(seat_names))]
    table = pd.DataFrame({"outcome": [*seat_names, "draw"], "games": [*wins, draws]})
    return table.assign(share=table["games"] / totals.loc[totals["seat"] == 0, "games"].sum())


def timing(totals: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    table = _summed(totals, pd.DataFrame({"player": names}))
    table["mean_seconds"] = table["seconds"] / table["moves"]
    table["mean_wall_seconds"] = table["wall_seconds"] / table["wall_moves"]
    by_time = totals[totals["moves"] > 0].sort_values("max_seconds", kind="stable")
    slowest = by_time.drop_duplicates("player", keep="last")[["player", "max_seconds", *_SLOWEST]]
    table = table.drop(columns=["max_seconds", *_SLOWEST]).merge(slowest, on="player", how="left")
    wanted = table["watched_seconds"] + table["waited_seconds"]
    table["cpu_share"] = table["watched_seconds"] / wanted
    times = ["mean_seconds", "max_seconds", "mean_wall_seconds"]
    return table[["player", "moves", *times, *_SLOWEST, "cpu_share"]]


def wilson(
    wins: "pd.Series[Any]", games: "pd.Series[Any]", worth: Sequence[float]
) -> tuple["pd.Series[float]", "pd.Series[float]"]:
    """Return the bounds of the 95% Wilson interval for each win rate.

    `worth` says how many independent games each rate is as sure as.
    """
    is_none, is_all = (wins == 0) & (games > 0), (wins == games) & (games > 0)
    wins, games = wins * (pd.Series(worth, games.index) / games), pd.Series(worth, games.index)
    center = wins + Z95**2 / 2
    reach = Z95 * ((wins * (games - wins) / games).clip(0) + Z95**2 / 4) ** 0.5
    low, high = ((center + side * reach) / (games + Z95**2) for side in (-1, 1))
    # At the ends they are exact, where rounding would put a bound on the wrong side of the rate.
    return low.mask(is_none, 0), high.mask(is_all, 1)


def _summed(totals: pd.DataFrame, keys: pd.DataFrame) -> pd.DataFrame:
    """Add up the totals for each row of `keys`, also where there are none."""
    by = list(keys.columns)
    sums = totals.groupby(by, observed=False).sum(numeric_only=True).reset_index()
    return keys.astype(totals["player"].dtype).merge(sums, on=by, how="left")


def _with_means(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(
        mean_score=table["score"] / table["games"],
        mean_score_against=table["score_against"] / table["games"],
    )


def rating_model(totals: pd.DataFrame, names: list[str]) -> Fit | None:
    """Rate the players who have games. Return `None` unless those games connect them all."""
    played = set(totals["player"])
    names = [name for name in names if name in played]
    try:
        return fit(names, matrix(totals, names, totals["wins"] + totals["draws"] / 2))
    except Unrated:
        return None


def matrix(totals: pd.DataFrame, names: list[str], values: "pd.Series[Any]") -> Array:
    """Add up a value for each row of pair totals, with a row for each player of `names`."""
    sums = np.zeros((len(names), len(names)))
    rows, columns = (
        pd.Index(names).get_indexer(pd.Index(totals[key].astype(object)))
        for key in ("player", "opponent")
    )
    np.add.at(sums, (rows, columns), values.to_numpy())
    return sums
