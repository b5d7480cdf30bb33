"""The moves of stored games and what each mover saw, found by replaying the games."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from arena.game import Game, Observer
from arena.referee import replay
from arena.referee.notes import MAX_NAMES
from arena.referee.observer import import_object
from arena.referee.record import Record
from arena.referee.values import plain_scores
from arena.results.storage.saved_run import SavedRun

_COLUMNS = {"game": "int64", "ply": "int64", "player": "player", "move": "category"}
_COMBINED = ("run", "run_game")  # `arena.combine` adds these.


def shared_move_columns(seats: int) -> dict[str, str]:
    """Return the columns that come before a game's own."""
    return {**_COLUMNS, **{f"score_{seat + 1}": "score" for seat in range(seats)}}


def move_table(
    run: SavedRun, read: Callable[[], Iterable[Record]]
) -> tuple[dict[str, str], Iterator[tuple[Any, ...]]]:
    """Return the columns with their dtypes, and the rows. `read` streams the games each time."""
    columns = {**shared_move_columns(len(run.spec.seats)), **run.game.move_columns}
    names = _note_names(read()) if run.has_notes else []
    for name in names:
        column = name
        while column in columns or column in _COMBINED or (column != name and column in names):
            column = f"note_{column}"
        columns[column] = "note"
    return columns, move_rows(run.game, read(), names)


def _note_names(records: Iterable[Record]) -> list[str]:
    """Take only each player's first names, or one could add columns until memory runs out."""
    names, by_player = dict[str, None](), defaultdict[str, set[str]](set)
    for record in records:
        for player, notes in zip(record.players, record.seat_notes, strict=False):
            for name in chain.from_iterable(notes.values()):
                if len(by_player[player]) < MAX_NAMES:
                    by_player[player].add(name)
                    names[name] = None
    return list(names)


def move_rows(
    game: Game, records: Iterable[Record], note_names: Sequence[str] = ()
) -> Iterator[tuple[Any, ...]]:
    """The moves of an opening and of a stand-in have no player, and no notes."""
    for record in records:
        for ply, mover, state in replay.steps(game, record):
            if mover is not None:
                player = record.chooser(mover, ply)
                values = *plain_scores(state, len(record.players)), *state.move_details()
                if note_names:
                    own = record.seat_notes[mover] if player and record.seat_notes else {}
                    values = *values, *map(own.get(ply, {}).get, note_names)
                yield record.game, ply, player, record.moves[ply - 1], *values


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
