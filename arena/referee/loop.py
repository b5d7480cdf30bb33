"""The game loop. Every game is played by it, whoever is in the seats."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

from arena.game import Game, IllegalMove
from arena.referee.bank import TimeBank
from arena.referee.conditions import Limits
from arena.referee.notes import Note
from arena.referee.record import Record, SeatForfeit, Timing
from arena.referee.replay import news_so_far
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


OnFault = Callable[[Fault], None]


class Referee:
    """Plays one game. Call `play`, or step through it with `begin`, `turns` and `finish`.

    `on_fault` is called for every fault, and may raise to end the game with no result.
    `limits` may give each seat a time bank.
    """

    def __init__(
        self,
        game: Game,
        names: Sequence[str],
        seats: Sequence[Seat],
        seeds: GameSeeds,
        on_fault: OnFault = lambda fault: None,
        rank_by: str = "wins",
        limits: Limits | None = None,
    ) -> None:
        self._game = game
        self._names = tuple(names)
        self._seats = list(seats)
        self._seeds = seeds
        self._on_fault = on_fault
        self._banks = [TimeBank(limits) for _ in seats] if limits and limits.game_seconds else []
        self._with_stand_ins = has_stand_ins(len(seats), rank_by)
        self._begun: set[int] = set()
        self._moves: list[str] = []
        self._asked: list[list[int]] = [[] for _ in seats]
        """For each seat, how many moves had been made at each of its turns."""
        self._timing = [_NO_TIME] * len(seats)
        self._notes: list[dict[int, Note]] = []
        self._ended_by_forfeit = False
        self.forfeits: list[SeatForfeit] = []
        self.state = game.start(seeds.chance())

    def play(self) -> Record:
        self.begin()
        for _ in self.turns():
            pass
        return self.finish()

    @property
    def is_over(self) -> bool:
        return self._ended_by_forfeit or self.state.termination is not None

    def begin(self) -> None:
        """Play the opening, and get every seat ready.

        A seat's observer gets the news of the opening's turns, so a game needs no code for them.
        """
        state, told = self.state, defaultdict[int, list[Any]](list)
        for move in self._seeds.opening:
            # A copy, since a game may hand out a list that its next move changes.
            told[state.to_move].append(deepcopy(state.news_for(state.to_move)))
            self._moves.append(state.apply(move))
        for seat, seed in enumerate(self._seeds.players):
            try:
                self._seats[seat].begin(seed, seat, self._banks[seat] if self._banks else None)
                self._begun.add(seat)
            except Forfeit as forfeit:
                self._forfeit(seat, forfeit)
                if self._ended_by_forfeit:
                    return
        for seat, news in told.items():
            self._seats[seat].catch_up(news)

    def turns(self) -> Iterator[int]:
        """Play a move each time, and yield the seat that made it. A later call goes on from there.

        This is a generator because a method call for each move would slow a quick game.
        """
        state, moves, seats, asked = self.state, self._moves, self._seats, self._asked
        while state.termination is None and not self._ended_by_forfeit:
            seat, rejected = state.to_move, None
            asked[seat].append(len(moves))
            try:
                move = seats[seat].choose_move(state.news_for(seat))
                while True:
                    try:
                        moves.append(state.apply(move))
                        break
                    except IllegalMove as error:
                        illegal = error  # Inside a handler, the command line ignores Ctrl-C.
                    rejected = move
                    move = seats[seat].retry_move(illegal)  # With no try left, it forfeits.
            except Forfeit as forfeit:
                self._forfeit(seat, forfeit, rejected)
            else:
                yield seat

    def finish(self) -> Record:
        forfeits = tuple(sorted(self.forfeits))
        ending = forfeits[0].termination if forfeits else plain_termination(self.state.termination)
        self.dismiss()
        scores = final_scores(self.state, len(self._names))
        if forfeits and self._with_stand_ins:
            scores = self._with_offenders_last(scores)
        setup, moves, timing = self.state.setup, tuple(self._moves), tuple(self._timing)
        left = tuple([tuple(bank.history) for bank in self._banks])
        teams = getattr(self.state, "teams", None) or self._game.teams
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
            seat_notes=tuple(self._notes),
        )

    def dismiss(self) -> None:
        """Tell the seats that the game is over, also if it is being abandoned."""
        for seat in sorted(self._begun):
            self._game_over(seat)

    def _forfeit(self, seat: int, forfeit: Forfeit, rejected_move: str | None = None) -> None:
        """Take a player out of the game. Either that ends it, or a stand-in plays on."""
        ply = len(self._moves) + 1 if seat in self._begun else 0
        self._on_fault(Fault(seat, forfeit, self.state.setup, self._moves, rejected_move, ply=ply))
        detail = f"{self._names[seat]} {one_line(_MEMORY_ADDRESS.sub('0x...', forfeit.reason))}"
        self.forfeits.append(SeatForfeit(len(self._moves), int(seat), forfeit.termination, detail))
        if not self._with_stand_ins:
            self._ended_by_forfeit = True
            return
        stand_in = StandIn(self._game)
        stand_in.begin(self._seeds.players[seat])
        if seat in self._begun:
            told = news_so_far(self._game, self.state.setup, self._moves, seat)
            # The news is made again by replaying, so that no game pays for keeping it.
            stand_in.take_over(news for news, _ in told)
            self._game_over(seat)
        self._seats[seat] = stand_in

    def _game_over(self, seat: int) -> None:
        player = self._seats[seat]
        self._begun.remove(seat)
        try:
            player.game_over(self.state.news_for(seat))
        except Forfeit as forfeit:
            self._on_fault(Fault(seat, forfeit, self.state.setup, self._moves, in_game_over=True))
        if player.notes:
            self._notes = self._notes or [{} for _ in self._seats]
            self._notes[seat] = {self._asked[seat][n] + 1: note for n, note in player.notes.items()}
        seconds = taken = player.seconds
        if player.timeout_seconds:  # A move that slept until it was stopped used no processor time.
            taken = [*seconds[:-1], max(seconds[-1], player.timeout_seconds)]
        slowest = max(taken, default=0.0)
        ply = self._asked[seat][taken.index(slowest)] + 1 if seconds else None
        self._timing[seat] = Timing(
            len(seconds), sum(seconds), slowest, player.wall_seconds, ply, player.waited_seconds
        )

    def _with_offenders_last(self, scores: tuple[float, ...]) -> tuple[float, ...]:
        declared = worst_score(self._game)
        worst = min(scores if declared is None else (*scores, declared))
        offenders = {forfeit.seat for forfeit in self.forfeits}
        return tuple(worst if seat in offenders else own for seat, own in enumerate(scores))
