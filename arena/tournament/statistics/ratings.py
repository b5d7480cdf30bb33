"""`arena.ratings`: Bradley–Terry ratings for any frame of games."""

from itertools import combinations, count
from numbers import Real

import numpy as np
import pandas as pd

from arena.errors import InputError
from arena.tournament.statistics.bradley_terry import DEFAULT_PRIOR, Array, Finishes, fit

_MAX_PRIOR = 10**9


def ratings(
    games: pd.DataFrame, anchor: str | None = None, prior: float = DEFAULT_PRIOR
) -> pd.DataFrame:
    """Return Elo ratings, best first, for a frame of games that need not come from Arena.

    Args:
        games: A row for each game, with `player_1`, `player_2`, and the first one's `result`: 1,
            0.5 or 0. With `player_3` and so on, the order comes from `points_1`, `points_2` and so
            on, or else from the scores in `score_1` and so on. A column `evidence` weights a game.
        anchor: The player to put at 0 Elo. By default, the mean rating is 0.
        prior: How many imaginary draws each player is given. They keep a perfect score finite.

    >>> games = pd.DataFrame({"player_1": "ann", "player_2": "bob", "result": [1, 1, 1, 0]})
    >>> arena.ratings(games, anchor="bob", prior=0).elo.round().tolist()
    [191.0, 0.0]
    """
    if not isinstance(games, pd.DataFrame):
        raise InputError("ratings takes a frame of games, such as results.games.")
    seats = next(number for number in count(3) if f"player_{number}" not in games.columns) - 1
    _require(games, _for_seats("player", seats) + (["result"] if seats == 2 else []))
    if not (isinstance(prior, Real) and prior >= 0 and prior <= _MAX_PRIOR):
        raise InputError(f"prior must be zero or more, up to the limit of {_MAX_PRIOR:,} games.")
    results = _pair_results(games, seats)
    weights = _numbers(games, "evidence") if "evidence" in games.columns else np.ones(len(games))
    if not (np.isfinite(weights) & (weights > 0)).all():
        raise InputError(
            "Every value of evidence must be a number above 0. An ordinary game has 1, as with "
            'games.fillna({"evidence": 1}).'
        )
    seated = pd.concat([games[column] for column in _for_seats("player", seats)])
    codes, found = pd.factorize(seated.astype(object), sort=True)
    if (codes < 0).any():
        raise InputError("A player's name is missing. To keep a name like NA, use arena.load.")
    players = codes.reshape(seats, -1).T

    points, seat_points = np.zeros((len(found), len(found))), np.zeros(players.shape)
    for (i, j), result in results.items():
        first, second = players[:, i], players[:, j]
        if (first == second).any():
            raise InputError(f'"{found[first[first == second][0]]}" is on both sides of a game.')
        np.add.at(points, (first, second), weights * result)
        np.add.at(points, (second, first), weights * (1 - result))
        seat_points[:, i] += result / (seats - 1)
        seat_points[:, j] += (1 - result) / (seats - 1)
    model = fit(list(found), points, prior)
    if seats > 2:
        no_teams = np.broadcast_to(np.arange(seats, dtype=float), players.shape)
        model = model.clustered([Finishes(players, seat_points, no_teams, weights)])
    table = model.table(anchor)
    if isinstance(seated.dtype, pd.CategoricalDtype):
        table["player"] = table["player"].astype(seated.dtype)
    return table.sort_values("elo", ascending=False, kind="stable", ignore_index=True)


def _pair_results(games: pd.DataFrame, seats: int) -> dict[tuple[int, int], Array]:
    """Map each pair of seats to the first one's results against the second."""
    if seats == 2:
        result = _numbers(games, "result")
        if not ((result >= 0) & (result <= 1)).all():
            raise InputError("Every result must be from 0 to 1: 1, 0.5 or 0 for player_1.")
        return {(0, 1): result}
    columns = _for_seats("points" if "points_1" in games.columns else "score", seats)
    _require(games, columns)
    values = [_numbers(games, column) for column in columns]
    if not np.isfinite(values).all():
        raise InputError(f"Every value of {', '.join(columns)} must be a number.")
    return {
        (i, j): (np.sign(values[i] - values[j]) + 1) / 2 for i, j in combinations(range(seats), 2)
    }


def _for_seats(column: str, seats: int) -> list[str]:
    return [f"{column}_{number}" for number in range(1, seats + 1)]


def _require(games: pd.DataFrame, columns: list[str]) -> None:
    if missing := set(columns) - set(games.columns):
        raise InputError(f"The games have no column {', '.join(sorted(missing))}.")


def _numbers(games: pd.DataFrame, column: str) -> Array:
    return pd.to_numeric(games[column], errors="coerce").to_numpy(float, na_value=np.nan)
