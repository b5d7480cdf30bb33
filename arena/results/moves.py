"""A row for each move, made by replaying the stored games."""

from collections.abc import Iterable, Iterator
from typing import Any

from arena.game import Game
from arena.referee import replay
from arena.referee.record import Record
from arena.referee.values import plain_scores

_COLUMNS = {
    "game": "int64",
    "ply": "int64",
    "player": "player",
    "move": "category",
    "score_1": "score",
    "score_2": "score",
}


def move_columns(game: Game) -> dict[str, str]:
    return {**_COLUMNS, **game.move_columns}


def move_rows(game: Game, records: Iterable[Record]) -> Iterator[tuple[Any, ...]]:
    for record in records:
        for ply, mover, state in replay.steps(game, record):
            if mover is not None:
                player, move = record.players[mover], record.moves[ply - 1]
                yield record.game, ply, player, move, *plain_scores(state), *state.move_details()
