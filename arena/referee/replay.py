"""Replaying a recorded game, with no strategy involved."""

from collections.abc import Iterator, Sequence
from typing import Any

from arena.errors import ArenaError
from arena.game import Game, State, Termination
from arena.referee.record import Record, SeatForfeit
from arena.text import describe_error, listed, shown_scores


def steps(game: Game, record: Record) -> Iterator[tuple[int, int | None, State]]:
    """Yield the number of moves made, the seat that has just moved, and the position.

    The first step has no mover. The state is one object for the whole game, so use it before
    asking for the next step.
    """
    try:
        state = game.restore(record.setup)
        yield 0, None, state
        for ply, move in enumerate(record.moves, 1):
            mover = state.to_move
            state.apply(move)
            yield ply, mover, state
    except Exception as error:
        raise ArenaError(
            f"Game {record.game} cannot be replayed: the store is damaged, or the game's plugin "
            f"has changed. {describe_error(error)}"
        ) from error


def plies_of(game: Game, record: Record, seat: int) -> list[int]:
    """Number the moves that a seat's player was asked for, also one that it forfeited on."""
    plies = [ply for ply, mover, _ in steps(game, record) if mover == seat and ply > record.opening]
    if forfeit := record.forfeit_of(seat):
        return [*(ply for ply in plies if ply <= forfeit.ply), forfeit.ply + 1]
    return plies


def news_so_far(
    game: Game, setup: Any, moves: Sequence[str], seat: int
) -> Iterator[tuple[Any, bool]]:
    """Yield a seat's news on each of its turns and after the last move, with whether it moves."""
    state = game.restore(setup)
    for move in moves:
        if state.to_move == seat:
            yield state.news_for(seat), True
        state.apply(move)
    yield state.news_for(seat), state.termination is None and state.to_move == seat


def ending(record: Record) -> str:
    """Say in one line how a game ended."""
    if record.forfeits and record.forfeits[0].ply == len(record.moves) and record.winner:
        return f"{record.winner} wins by forfeit ({record.termination}): {record.detail}"
    outcome = who_wins(record) if record.winner else "A draw"
    if record.termination == Termination.MOVE_LIMIT:
        outcome += " at the move limit"
    order = sorted(zip(record.points, record.scores, record.players, strict=True), reverse=True)
    scores = shown_scores([score for _, score, _ in order])
    if len(order) == 2:
        outcome += f", {' to '.join(scores)}."
    else:
        sides = (f"{name} {score}" for (*_, name), score in zip(order, scores, strict=True))
        outcome += f": {', '.join(sides)}."
    return " ".join([outcome, *(_stand_in_note(record, forfeit) for forfeit in record.forfeits)])


def who_wins(record: Record) -> str:
    winners = [name for name, own in zip(record.players, record.points, strict=True) if own == 1]
    return f"{listed(winners)} {'win' if len(winners) > 1 else 'wins'}"


def _stand_in_note(record: Record, forfeit: SeatForfeit) -> str:
    return (
        f"A stand-in took over at move {forfeit.ply + 1} ({forfeit.termination}): "
        f"{forfeit.detail.removesuffix('.')}. As the penalty, {record.players[forfeit.seat]} gets "
        "the lowest score, whatever the position shows."
    )
