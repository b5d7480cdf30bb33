"""A row for each move, made by replaying the stored games."""

from collections.abc import Iterable, Iterator
from typing import Any

from arena.game import Game
from arena.referee import replay
from arena.referee.record import Record
from arena.referee.values import plain_scores

_COLUMNS = {"game": "int64", "ply": "int64", "player": "player", "move": "category"}


def shared_move_columns(seats: int) -> dict[str, str]:
    """Return the columns that come before a game's own."""
    return {**_COLUMNS, **{f"score_{seat + 1}": "score" for seat in range(seats)}}


def move_columns(game: Game) -> dict[str, str]:
    return {**shared_move_columns(len(game.seats)), **game.move_columns}


def move_rows(game: Game, records: Iterable[Record]) -> Iterator[tuple[Any, ...]]:
    """The moves of an opening and of a stand-in have no player."""
    for record in records:
        for ply, mover, state in replay.steps(game, record):
            if mover is not None:
                values = *plain_scores(state, len(record.players)), *state.move_details()
                yield record.game, ply, record.chooser(mover, ply), record.moves[ply - 1], *values
