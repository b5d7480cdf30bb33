"""The game loop. Every game is played by it, whoever is in the seats."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

from arena.game import Game, IllegalMove
from arena.referee.bank import TimeBank
from arena.referee.conditions import Limits
from arena.referee.record import Record, SeatForfeit, Timing
from arena.referee.replay import Step, news_so_far
from arena.referee.seat import Forfeit, Seat
from arena.referee.seeds import GameSeeds
from arena.referee.stand_in import StandIn, has_stand_ins
from arena.referee.values import final_scores, plain_teams, plain_termination, worst_score
from arena.text import one_line

_MEMORY_ADDRESS = re.compile(r"\b0x[0-9a-fA-F]{8,}")  # It would differ from run to run.
_NO_TIME = Timing(0, 0.0, 0.0, 0.0, None, 0.0)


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
    ply: int | None = None
    """The number of the move that the seat was choosing, or 0 before it had begun."""


def play(
    game: Game,
    names: Sequence[str],
    seats: Sequence[Seat],
    seeds: GameSeeds,
    on_fault: Callable[[Fault], None] = lambda fault: None,
    on_step: Callable[[Step], None] | None = None,
    rank_by: str = "wins",
    limits: Limits | None = None,
) -> Record:
    """Play a game.

    `on_fault` is called for every fault, and may raise to end the game with no result.
    `on_step` is called once all seats have begun, and after each move.
    `limits` may give each seat a time bank.
    """
    banks = [TimeBank(limits) for _ in seats] if limits and limits.game_seconds else []
    stand_ins = has_stand_ins(len(seats), rank_by)
    referee = _Referee(game, names, seats, seeds, banks, stand_ins, on_fault)
    state, moves, playing, asked = referee.state, referee.moves, referee.playing, referee.asked
    if not referee.begin():
        return referee.finish()
    if on_step:
        on_step(Step(0, None, state))
    rejected = None
    while state.termination is None:
        seat = state.to_move
        asked[seat].append(len(moves))
        try:
            move = playing[seat].choose_move(state.news_for(seat))
            while True:
                try:
                    moves.append(state.apply(move))
                    break
                except IllegalMove as error:
                    illegal = error  # Inside a handler, the command line ignores Ctrl-C.
                rejected = move
                move = playing[seat].retry_move(illegal)  # A strategy's seat forfeits here.
                rejected = None
        except Forfeit as forfeit:
            if not referee.forfeit(seat, forfeit, rejected):
                break
            rejected = None
            continue
        if on_step:
            on_step(Step(len(moves), seat, state))
    return referee.finish()


class _Referee:
    """One game's seats: beginning, forfeits and stand-ins, and the record at the end."""

    def __init__(
        self,
        game: Game,
        names: Sequence[str],
        seats: Sequence[Seat],
        seeds: GameSeeds,
        banks: Sequence[TimeBank],
        with_stand_ins: bool,
        on_fault: Callable[[Fault], None],
    ) -> None:
        self._game = game
        self._names = tuple(names)
        self._seeds = seeds
        self._banks = banks
        self._with_stand_ins = with_stand_ins
        self._on_fault = on_fault
        self._begun: set[int] = set()
        self._timing = [_NO_TIME] * len(seats)
        self._forfeits: list[SeatForfeit] = []
        self.state = game.start(seeds.chance())
        self.moves: list[str] = []
        self.playing = list(seats)
        self.asked: list[list[int]] = [[] for _ in seats]
        """For each seat, how many moves had been made at each of its turns."""

    def begin(self) -> bool:
        """Play the opening, get every seat ready, and say whether the game can be played."""
        state, told = self.state, defaultdict[int, list[Any]](list)
        for move in self._seeds.opening:
            # A copy, since a game may hand out a list that its next move changes.
            told[state.to_move].append(deepcopy(state.news_for(state.to_move)))
            self.moves.append(state.apply(move))
        for seat, seed in enumerate(self._seeds.players):
            try:
                self.playing[seat].begin(seed, seat, self._banks[seat] if self._banks else None)
                self._begun.add(seat)
            except Forfeit as forfeit:
                if not self.forfeit(seat, forfeit):
                    return False
        for seat, news in told.items():
            self.playing[seat].catch_up(news)
        return True

    def forfeit(self, seat: int, forfeit: Forfeit, rejected_move: str | None = None) -> bool:
        """Take a player out of the game, and say whether a stand-in plays on."""
        ply = len(self.moves) + 1 if seat in self._begun else 0
        self._on_fault(Fault(seat, forfeit, self.state.setup, self.moves, rejected_move, ply=ply))
        detail = f"{self._names[seat]} {one_line(_MEMORY_ADDRESS.sub('0x...', forfeit.reason))}"
        self._forfeits.append(SeatForfeit(len(self.moves), int(seat), forfeit.termination, detail))
        if not self._with_stand_ins:
            return False
        stand_in = StandIn(self._game)
        stand_in.begin(self._seeds.players[seat])
        if seat in self._begun:
            told = news_so_far(self._game, self.state.setup, self.moves, seat)
            stand_in.take_over(news for news, _ in told)
            self._game_over(seat)
        self.playing[seat] = stand_in
        return True

    def finish(self) -> Record:
        forfeits = tuple(sorted(self._forfeits))
        ending = forfeits[0].termination if forfeits else plain_termination(self.state.termination)
        for seat in sorted(self._begun):
            self._game_over(seat)
        scores = final_scores(self.state, len(self._names))
        if forfeits and self._with_stand_ins:
            scores = self._with_offenders_last(scores)
        setup, moves, timing = self.state.setup, tuple(self.moves), tuple(self._timing)
        left = tuple([tuple(bank.history) for bank in self._banks])
        teams = getattr(self.state, "teams", None) or getattr(self._game, "teams", None)
        return Record(
            self._names,
            scores,
            ending,
            setup,
            moves,
            timing,
            forfeits=forfeits,
            time_left=left,
            opening=len(self._seeds.opening),
            teams=plain_teams(teams, len(self._names)),
        )

    def _game_over(self, seat: int) -> None:
        player = self.playing[seat]
        self._begun.remove(seat)
        try:
            player.game_over(self.state.news_for(seat))
        except Forfeit as forfeit:
            self._on_fault(Fault(seat, forfeit, self.state.setup, self.moves, in_game_over=True))
        seconds = taken = player.seconds
        if player.timeout_seconds:  # A move that slept until it was stopped used no processor time.
            taken = [*seconds[:-1], max(seconds[-1], player.timeout_seconds)]
        slowest = max(taken, default=0.0)
        ply = self.asked[seat][taken.index(slowest)] + 1 if seconds else None
        self._timing[seat] = Timing(
            len(seconds), sum(seconds), slowest, player.wall_seconds, ply, player.waited_seconds
        )

    def _with_offenders_last(self, scores: tuple[float, ...]) -> tuple[float, ...]:
        declared = worst_score(self._game)
        worst = min(scores if declared is None else (*scores, declared))
        offenders = {forfeit.seat for forfeit in self._forfeits}
        return tuple(worst if seat in offenders else own for seat, own in enumerate(scores))
