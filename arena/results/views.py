"""What each mover saw in a stored game, made by the game's own observer."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from arena.game import Game, Observer
from arena.referee import replay
from arena.referee.observer import import_object
from arena.referee.record import Record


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
