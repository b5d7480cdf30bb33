"""The game loop. Every game is played by it, whoever is in the seats."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from arena.game import Game, IllegalMove
from arena.referee.record import Record, Timing
from arena.referee.replay import Step
from arena.referee.seat import Forfeit, Seat
from arena.referee.seeds import GameSeeds
from arena.referee.values import final_scores, plain_termination
from arena.text import one_line

_MEMORY_ADDRESS = re.compile(r"\b0x[0-9a-fA-F]{8,}")  # It would differ from run to run.
_NO_TIME = Timing(0, 0.0, 0.0, 0.0)


class Fault(NamedTuple):
    """A seat's failure, and where in the game it happened."""

    seat: int
    forfeit: Forfeit
    setup: Any
    moves: Sequence[str]
    rejected_move: str | None = None
    """The seat's move, if the game refused it."""
    in_game_over: bool = False
    """Such a fault changes no result."""


def play(
    game: Game,
    names: tuple[str, str],
    seats: Sequence[Seat],
    seeds: GameSeeds,
    on_fault: Callable[[Fault], None] = lambda fault: None,
    on_step: Callable[[Step], None] | None = None,
) -> Record:
    """Play a game.

    `on_fault` is called for every fault, and may raise to end the game with no result.
    `on_step` is called once all seats have begun, and after each move.
    """
    state = game.start(seeds.chance())
    moves: list[str] = []
    begun = []
    at_fault, detail, rejected = None, "", None
    try:
        for seat in (0, 1):
            seats[seat].begin(seeds.players[seat])
            begun.append(seat)
        if on_step:
            on_step(Step(0, None, state))
        while (termination := state.termination) is None:
            seat = state.to_move
            move = seats[seat].choose_move(state.news_for(seat))
            while True:
                try:
                    moves.append(state.apply(move))
                    break
                except IllegalMove as error:
                    illegal = error  # Inside a handler, the command line ignores Ctrl-C.
                rejected = move
                move = seats[seat].retry_move(illegal)  # A strategy's seat forfeits here.
                rejected = None
            if on_step:
                on_step(Step(len(moves), seat, state))
        termination = plain_termination(termination)
    except Forfeit as forfeit:
        at_fault, termination = int(seat), forfeit.termination
        on_fault(Fault(at_fault, forfeit, state.setup, moves, rejected))
        detail = f"{names[seat]} {one_line(_MEMORY_ADDRESS.sub('0x...', forfeit.reason))}"

    for seat in begun:
        try:
            seats[seat].game_over(state.news_for(seat))
        except Forfeit as forfeit:
            on_fault(Fault(seat, forfeit, state.setup, moves, in_game_over=True))
    first, second = (_timing(seats[seat]) if seat in begun else _NO_TIME for seat in (0, 1))
    return Record(
        players=names,
        scores=final_scores(state),
        termination=termination,
        setup=state.setup,
        moves=tuple(moves),
        timing=(first, second),
        at_fault=at_fault,
        detail=detail,
    )


def _timing(seat: Seat) -> Timing:
    seconds = seat.seconds
    return Timing(len(seconds), sum(seconds), max(seconds, default=0.0), seat.wall_seconds)
