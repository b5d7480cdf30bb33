"""The game loop. Every game is played by it, whoever is in the seats."""

import re
from collections.abc import Callable, Sequence

from arena.game import Game, IllegalMove, Termination
from arena.referee.observer import rerun_observer
from arena.referee.record import Record, Timing
from arena.referee.replay import Step
from arena.referee.seat import Forfeit, Seat
from arena.referee.seeds import GameSeeds
from arena.text import one_line

_MEMORY_ADDRESS = re.compile(r"\b0x[0-9a-fA-F]{8,}")  # It would differ from run to run.


def play(
    game: Game,
    names: tuple[str, str],
    seats: Sequence[Seat],
    seeds: GameSeeds,
    on_fault: Callable[[int, Forfeit], None] = lambda seat, fault: None,
    on_step: Callable[[Step], None] | None = None,
) -> Record:
    """Play a game.

    `on_fault` is called for every fault, also for one in `game_over`, which changes no result.
    `on_step` is called once all seats have begun, and after each move.
    """
    state = game.start(seeds.chance())
    moves: list[str] = []
    begun = []
    at_fault, detail = None, ""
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
                move = seats[seat].retry_move(illegal)  # A strategy's seat forfeits here.
            if on_step:
                on_step(Step(len(moves), seat, state))
    except Forfeit as fault:
        if fault.termination == Termination.ERROR and len(begun) == 2:
            rerun_observer(game, state.setup, moves, seat)
        on_fault(seat, fault)
        at_fault, termination = seat, fault.termination
        detail = f"{names[seat]} {one_line(_MEMORY_ADDRESS.sub('0x...', fault.reason))}"

    for seat in begun:
        try:
            seats[seat].game_over(state.news_for(seat))
        except Forfeit as fault:
            on_fault(seat, fault)
    first, second = (_timing(seats[seat].seconds if seat in begun else []) for seat in (0, 1))
    return Record(
        players=names,
        scores=state.scores,
        termination=termination,
        setup=state.setup,
        moves=tuple(moves),
        timing=(first, second),
        at_fault=at_fault,
        detail=detail,
    )


def _timing(seconds: list[float]) -> Timing:
    return Timing(len(seconds), sum(seconds), max(seconds, default=0.0))
