"""The command `go`: what an engine is told of Arena's limits."""

from collections.abc import Mapping
from math import inf
from typing import Any

from arena.players.seats.program.uci.options import SEARCH_LIMITS
from arena.referee.conditions import Limits

_MOVES_TO_GO = 30


def go(params: Mapping[str, Any], limits: Limits, time_left: float | None, cores: int) -> str:
    """A search with `depth` or `nodes` is told no time, so that the load cannot change its move.

    An engine goes by the wall clock. On several `cores`, Arena's clock runs that many times faster.
    """
    if fixed := [f"{name} {params[name]}" for name in SEARCH_LIMITS if name in params]:
        return f"go {' '.join(fixed)}"
    seconds, increment = limits.move_limit(time_left), limits.increment_seconds
    if time_left is not None and limits.move_seconds == inf:
        # No player is told its opponent's time, so both clocks show the engine's own.
        left, added = _milliseconds(seconds, cores), int(1000 * increment / cores)
        return f"go wtime {left} btime {left} winc {added} binc {added}"
    if time_left is not None:  # Given both, some engines use all of `movetime` for every move.
        seconds = min(seconds, time_left / _MOVES_TO_GO + increment)
    return f"go movetime {_milliseconds(seconds, cores)}"


def _milliseconds(seconds: float, cores: int) -> int:
    """Keep a margin, since an engine looks at its clock only now and then, and must then answer."""
    usable = max(0.9 * seconds - 0.03, 0.3 * seconds)
    return max(int(1000 * usable / cores), 1)  # To some engines, 0 means no limit.
