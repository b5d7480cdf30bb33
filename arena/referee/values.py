"""The values that a game hands over to be stored, checked and converted to plain ones."""

import json
from contextlib import suppress
from decimal import Decimal
from itertools import chain
from math import isfinite
from numbers import Integral, Real
from operator import index
from typing import Any

from arena.game import Game, State, Termination
from arena.game.protocol import Teams
from arena.referee.record import Record

_MAX_INTEGER = 2**63  # SQLite has no larger one.


def plain_scores(state: State, seats: int) -> tuple[float, ...]:
    scores = state.scores
    if len(scores) != seats:
        raise ValueError(f"it gave {len(scores)} scores for {seats} seats")
    return tuple([plain_score(scores[seat]) for seat in range(seats)])


def final_scores(state: State, seats: int) -> tuple[float, ...]:
    for score in (scores := plain_scores(state, seats)):
        if not isfinite(score):
            raise ValueError(f"a score must be a finite number, not {score}")
    return scores


def worst_score(game: Game) -> float | None:
    declared = game.worst_score
    score = None if declared is None else plain_score(declared)
    return score if score is not None and isfinite(score) else None


def plain_teams(teams: Any, seats: int) -> Teams:
    """Return the teams in one order, so that a record reads back from the store as it was."""
    if not teams:
        return ()
    with suppress(TypeError):
        plain = tuple(sorted(tuple(sorted(map(index, team))) for team in teams))
        if len(plain) > 1 and all(plain) and sorted(chain(*plain)) == list(range(seats)):
            return plain
    raise ValueError(
        f"teams must put each of the seats 0 to {seats - 1} in one of two or more teams, as in "
        f"((0, 2), (1, 3)), not {teams!r}"
    )


def plain_score(score: Any) -> float:
    if type(score) not in (int, float):
        score = _from_numpy(score) if hasattr(score, "tolist") else score
        if not isinstance(score, Real | Decimal):
            raise ValueError(f"a score must be a number, not {score!r}")
        score = int(score) if isinstance(score, Integral) else float(score)
    return score if -_MAX_INTEGER < score < _MAX_INTEGER else float(score)


def plain_termination(termination: object) -> Termination:
    if termination not in (Termination.FINISHED, Termination.MOVE_LIMIT):
        raise ValueError(f"a game ends as FINISHED or MOVE_LIMIT, not as {termination!r}")
    return Termination(str(termination))


def _from_numpy(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise TypeError(f"a value of type {type(value).__name__} is not plain data")
    return value.tolist()


to_json = json.JSONEncoder(separators=(",", ":"), default=_from_numpy).encode
"""Write plain data as compact JSON. NumPy's numbers and arrays are converted."""


def check_storable(record: Record) -> None:
    """Raise now, while the game can be named, what storing its record would raise later."""
    to_json(record.setup)
    try:
        "".join(record.moves)
    except TypeError:
        raise TypeError("apply must return the move as text") from None
