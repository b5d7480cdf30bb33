"""Replaying a recorded game, with no strategy involved."""

from collections.abc import Iterator
from typing import NamedTuple

from arena.errors import ArenaError
from arena.game import Game, State, Termination
from arena.referee.record import Record
from arena.text import describe_error


class Step(NamedTuple):
    ply: int
    mover: int | None
    """The seat that has just moved; `None` before the first move."""
    state: State
    """One object for the whole game, so use it before asking for the next step."""


def steps(game: Game, record: Record) -> Iterator[Step]:
    """Yield the opening position, and the one after each move."""
    try:
        state = game.restore(record.setup)
        yield Step(0, None, state)
        for ply, move in enumerate(record.moves, 1):
            mover = state.to_move
            state.apply(move)
            yield Step(ply, mover, state)
    except Exception as error:
        raise ArenaError(
            f"Game {record.game} cannot be replayed: the store is damaged, or the game's plugin "
            f"has changed. {describe_error(error)}"
        ) from error


def ending(record: Record) -> str:
    """Say in one line how a game ended."""
    high, low = sorted(record.scores, reverse=True)
    if record.at_fault is not None:
        return f"{record.winner} wins by forfeit ({record.termination}): {record.detail}"
    outcome = f"{record.winner} wins" if record.winner else "A draw"
    where = " at the move limit" if record.termination == Termination.MOVE_LIMIT else ""
    return f"{outcome}{where}, {high:.10g} to {low:.10g}."
