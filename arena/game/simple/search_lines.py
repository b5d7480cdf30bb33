"""The moves that led a search to an exception in the game's code.

The strategy's process reports them, and the referee makes them again to see whose fault it is.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from traceback import walk_tb
from typing import Any

from arena.game.simple.base import SimpleGame
from arena.game.views import spelling

_HEADING = "The moves from view.state() to there: "
_LONGEST = 300  # A search that undoes its moves would add to one line for ever.


def follow(game: SimpleGame) -> SimpleGame:
    """Have this game and its copies note their moves."""
    definition: Any = type(game)
    if not hasattr(definition.play, "notes_moves"):
        definition.play = _noting_moves(definition.play)
        if definition.copy is not SimpleGame.copy:
            definition.copy = _keeping_line(definition.copy)
    game._arena_line = ()
    return game


def _line_of(game: SimpleGame) -> tuple[Any, ...] | None:
    return getattr(game, "_arena_line", None)  # A quick clone may have skipped `__new__`.


def _noting_moves(play: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(play)
    def noting(game: SimpleGame, *move: Any, **named: Any) -> Any:
        if (line := _line_of(game)) is not None:
            game._arena_line = line + move if len(line) < _LONGEST else None
        return play(game, *move, **named)

    noting.notes_moves = True  # type: ignore[attr-defined]
    return noting


def _keeping_line(copy: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(copy)
    def keeping(game: SimpleGame, *arguments: Any, **named: Any) -> Any:
        twin = copy(game, *arguments, **named)
        twin._arena_line = _line_of(game)
        return twin

    return keeping


def report(error: BaseException) -> str:
    """Return a line for the traceback, if the exception came from a method of such a copy."""
    with suppress(Exception):  # The strategy may have played anything at all.
        for frame, _ in walk_tb(error.__traceback__):
            game = frame.f_locals.get("self")
            if isinstance(game, SimpleGame) and (line := _line_of(game)) is not None:
                steps = [
                    {seat: spelling(move) for seat, move in step.items()}
                    if game.simultaneous
                    else spelling(step)
                    for step in line
                ]
                import json  # Every strategy's process loads this module, and few get here.

                return f"{_HEADING}{json.dumps(steps)}\n"
    return ""


def reported(traceback: str) -> list[Any] | None:
    """Return the steps that `report` wrote, if it did. They are untrusted."""
    import json

    _, heading, rest = traceback.rpartition(_HEADING)
    with suppress(ValueError, RecursionError):
        if heading and isinstance(steps := json.loads(rest.partition("\n")[0]), list):
            return steps
    return None
