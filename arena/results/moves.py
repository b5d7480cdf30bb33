"""The moves of stored games and what each mover saw, found by replaying the games."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from arena.game import Game, Observer
from arena.referee import replay
from arena.referee.observer import import_object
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


class SeenMove(NamedTuple):
    ply: int
    player: str | None
    """`None` in the opening, and for a stand-in."""
    view: Any
    move: Any
    """One of `view.legal_moves`."""


def seen_moves(game: Game, record: Record) -> Iterator[SeenMove]:
    observers: list[Observer] = [import_object(game.observer)() for _ in record.players]
    for (made, _, state), spelled in zip(replay.steps(game, record), record.moves, strict=False):
        seat, ply = state.to_move, made + 1
        observer = observers[seat]
        view = observer.observe(state.news_for(seat))
        # A game may record a move in another spelling than its observer's.
        move = next((m for m in view.legal_moves if observer.spell(m) == spelled), spelled)
        yield SeenMove(ply, record.chooser(seat, ply), view, move)
