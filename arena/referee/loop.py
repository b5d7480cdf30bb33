"""One game between two seats, and its record."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from arena.game import Game, IllegalMove, State, Termination
from arena.host.source import resolve
from arena.referee.seat import Forfeit, Seat
from arena.referee.seeds import GameSeeds
from arena.text import one_line


class Timing(NamedTuple):
    """One player's processor time in one game."""

    moves: int
    total_seconds: float
    max_seconds: float


@dataclass(frozen=True)
class Record:
    """A game that has been played. Pairs of values are in seat order."""

    players: tuple[str, str]
    scores: tuple[float, float]
    termination: Termination
    setup: Any = field(repr=False)
    moves: tuple[str, ...] = field(repr=False)
    timing: tuple[Timing, Timing] = field(repr=False, compare=False)
    at_fault: int | None = None
    """The seat that forfeited."""
    detail: str = ""
    round_number: int = 1
    game: int = 1

    @property
    def result(self) -> float:
        """1, 0.5 or 0 for the first player. A forfeit loses, whatever the score."""
        if self.at_fault is not None:
            return float(self.at_fault)
        first, second = self.scores
        return 0.5 if first == second else float(first > second)

    @property
    def winner(self) -> str | None:
        return None if self.result == 0.5 else self.players[self.result == 0]


def play(
    game: Game,
    names: tuple[str, str],
    seats: Sequence[Seat],
    seeds: GameSeeds,
    on_fault: Callable[[int, Forfeit], None] = lambda seat, fault: None,
) -> Record:
    """Play a game. `on_fault` hears of every fault, also of one that came too late to count."""
    state = game.start(seeds.chance())
    moves: list[str] = []
    seated = []
    at_fault, detail = None, ""
    try:
        for seat in (0, 1):
            seats[seat].begin(seeds.players[seat])
            seated.append(seat)
        while (termination := state.termination) is None:
            seat = state.to_move
            move = seats[seat].choose_move(state.news_for(seat))
            try:
                moves.append(state.apply(move))
            except IllegalMove as error:
                raise Forfeit.illegal(error) from None
    except Forfeit as fault:
        if fault.termination == Termination.ERROR and len(seated) == 2:
            _check_observer(game, game.restore(state.setup), moves, seat)
        on_fault(seat, fault)
        at_fault, termination = seat, fault.termination
        detail = f"{names[seat]} {one_line(_ADDRESS.sub('0x...', fault.reason))}"

    for seat in seated:
        try:
            seats[seat].game_over(state.news_for(seat))
        except Forfeit as fault:
            on_fault(seat, fault)
    first, second = (_timing(seats[s].seconds if s in seated else []) for s in (0, 1))
    return Record(
        names,
        state.scores,
        termination,
        state.setup,
        tuple(moves),
        (first, second),
        at_fault,
        detail,
    )


_ADDRESS = re.compile(r"\b0x[0-9a-fA-F]{8,}")  # It would differ from run to run.


def _timing(seconds: list[float]) -> Timing:
    return Timing(len(seconds), sum(seconds), max(seconds, default=0.0))


def _check_observer(game: Game, state: State, moves: Sequence[str], seat: int) -> None:
    """Raise here if it was the game's own observer that raised in the strategy's process.

    The strategy must not be blamed for that, and its process cannot be believed about it.
    """
    observer = resolve(game.observer)()
    for move in moves:
        if state.to_move == seat:
            observer.observe(state.news_for(seat))
        state.apply(move)
    observer.observe(state.news_for(seat))
