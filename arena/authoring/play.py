"""`arena play`: a person against a strategy."""

import sys
from collections.abc import Sequence
from contextlib import closing, redirect_stderr, redirect_stdout, suppress
from dataclasses import replace
from typing import Any

from rich.console import Console

from arena.blame.forfeits import confirm_fault
from arena.errors import ArenaError
from arena.game import Game, State
from arena.players.naming import distinct_names
from arena.plugins.games import find_game, game_errors, seat_ids
from arena.referee import loop
from arena.referee.record import Record
from arena.referee.replay import Step
from arena.referee.seat import Seat
from arena.referee.seeds import game_seeds
from arena.referee.stand_in import has_stand_ins
from arena.report import board
from arena.report.listener import ReportListener
from arena.report.terminal import line, paragraph
from arena.runner.match import RANDOM, prepare_match
from arena.seats.person import PersonLeft, PersonSeat
from arena.seats.pool import SeatPool
from arena.text import one_line


def play_against(
    out: Console, player: str, seat: str | None, config: str | None, **options: Any
) -> None:
    """The player takes every seat but the person's."""
    spec = prepare_match("play", (player, RANDOM), config, ReportListener(), None, **options)
    conditions, strategy = spec.conditions, spec.players[0]
    game = find_game(conditions.game, conditions.rules)
    mine = board.seat_named(game, seat) if seat else 0
    if strategy.exclusion:
        raise ArenaError(f"{strategy.name} cannot start: {strategy.exclusion.message}")
    names = distinct_names([strategy.name] * (len(game.seats) - 1))
    opponents = {name: replace(strategy, name=name) for name in names}
    names.insert(mine, "you")
    screen, record = _Screen(out, game, names, mine), None

    def on_fault(fault: loop.Fault) -> None:
        name = names[fault.seat]
        confirm_fault(name, fault, game, conditions, pool.control_for(name))
        if screen.state is None:
            raise ArenaError(f"{name} cannot start: it {fault.forfeit}") from None
        if has_stand_ins(len(names), spec.rank_by) and not fault.in_game_over:
            screen.say(f"{name} {one_line(fault.forfeit.reason)}. A stand-in plays on.", "yellow")

    with (
        redirect_stdout(sys.stdout),  # These two restore the streams at the end.
        redirect_stderr(sys.stderr),
        closing(SeatPool(opponents.values(), conditions, game, workers=1)) as pool,
        pool.seated(list(opponents)) as hosted,
        game_errors(conditions.game, game),
        suppress(PersonLeft),
    ):
        seats: list[Seat] = list(hosted.values())
        seats.insert(mine, PersonSeat(game, screen))
        seeds = game_seeds(conditions.seed, seat_ids(game), 1, {})
        record = loop.play(
            game, names, seats, seeds, on_fault, screen.on_step, spec.rank_by, conditions.limits
        )
    with game_errors(conditions.game, game):
        screen.show_position(everything=True)
    screen.say(_ending(record, mine) if record else "You left the game.", "bold")


def _ending(record: Record, mine: int) -> str:
    points = record.points
    if points[mine] == 1:
        by_forfeit = len(record.forfeits) == len(points) - 1
        return f"You win by forfeit: {record.detail}" if by_forfeit else "You win."
    if record.winner:
        return f"{record.winner} wins."
    return "It is a draw." if points[mine] == max(points) else "The others share first place."


class _Screen:
    """The game as the person sees it."""

    def __init__(self, out: Console, game: Game, names: Sequence[str], mine: int) -> None:
        self._out = out
        self._game = game
        self._names = names
        self._mine = mine
        self._streams = sys.stdout, sys.stderr
        self.state: State | None = None
        """`None` until all seats have begun."""

    def on_step(self, step: Step) -> None:
        sys.stdout, sys.stderr = self._streams  # A strategy under isolation `none` takes them.
        self.state = step.state
        if step.mover is None:
            words = [f"You are {self._game.seats[self._mine]}.", self._game.move_help]
            self.say(" ".join([*filter(None, words), "Type quit to leave."]))
        else:
            line(self._out, f"{self._names[step.mover]}: {step.state.picture(self._mine).caption}")

    def show_position(self, everything: bool = False) -> None:
        assert self.state is not None
        picture = self.state.picture(None if everything else self._mine)
        line(self._out, f"\n{board.scoreboard(self._game, self._names, self.state)}")
        board.print_picture(self._out, picture)
        board.print_legend(self._out, [picture])

    def say(self, text: str, style: str = "") -> None:
        sys.stdout, sys.stderr = self._streams  # A fault is told before the next step.
        paragraph(self._out, text, style)
