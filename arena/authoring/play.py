"""`arena play`: a person against a strategy."""

import sys
from collections.abc import Sequence
from contextlib import closing, redirect_stderr, redirect_stdout, suppress
from dataclasses import replace
from typing import Any, NamedTuple

from rich.console import Console

from arena.errors import ArenaError
from arena.game import Game, State
from arena.players.naming import free_name
from arena.players.player import Player, PlayerSpec, require_runnable
from arena.players.seats.hosted import HostedSeat
from arena.players.seats.person import PersonLeft, PersonSeat
from arena.players.seats.pool import SeatPool
from arena.referee.bank import new_bank
from arena.referee.conditions import Limits
from arena.referee.loop import Fault
from arena.referee.plugins.games import DEFAULT_GAME, game_errors, game_of
from arena.referee.record import Record
from arena.referee.replay import who_wins
from arena.referee.seat import Forfeit
from arena.referee.seeds import GameSeeds, game_seeds
from arena.referee.stand_in import has_stand_ins
from arena.referee.values import plain_scores
from arena.report import board
from arena.report.listener import ReportListener
from arena.report.terminal import line, paragraph
from arena.results.storage import folders
from arena.results.storage.logs import LogEntry, printed_in
from arena.results.storage.run_kinds import SingleGame
from arena.results.storage.run_spec import RunSpec
from arena.runner.match import prepare_match, with_distinct_names
from arena.runner.recording import new_run, recording
from arena.text import command_line, one_line
from arena.tournament.config.settings import read_settings

_PERSON = "you"
_ADVISERS = {DEFAULT_GAME: "bayes=frog-arena/bayes"}


def play_against(
    out: Console,
    player: str,
    seat: str | None,
    config: str | None,
    hints: str | None = None,
    folder: folders.Folder = None,
    **options: Any,
) -> None:
    """The player takes every seat but the person's. With a `folder`, the game is saved there."""
    listener, chosen = ReportListener(), folders.unused(folder)
    settings = read_settings(config or {}, options.pop("game", None))
    settings = replace(settings, openings=0, paired=False)
    adviser = hints or _ADVISERS.get(settings.game, player)
    spec = prepare_match("play", (player, adviser), settings, listener, chosen, **options)
    for each in spec.players[:2]:
        require_runnable(each)
    game = game_of(settings)
    mine = board.seat_named(game, seat) if seat else 0
    person, *players = with_distinct_names(
        [Player(_PERSON, PlayerSpec()), *[spec.players[0]] * (len(game.seats) - 1)]
    )
    players.insert(mine, person)
    seeds = game_seeds(spec.conditions.seed, game.seats, 1, {})
    played = replace(spec, players=tuple(players), revisions={})
    played = played.as_kind(SingleGame(seeds.players), games_per_pair=1)

    is_opponent = spec.players[1].identity == spec.players[0].identity
    advising = spec.players[0 if is_opponent else 1]
    screen = _Screen(out, game, [player.name for player in players], mine)
    with game_errors(settings.game, game):
        ending = _play(played, advising, game, seeds, screen, saves=bool(chosen))
        screen.show_position(everything=True)
    screen.say(_result(ending.record, mine), "bold")
    if ending.record and ending.saves:
        with new_run(played, {}, listener, chosen) as saved, recording(saved, listener) as recorder:
            recorder.add([ending.record], ending.log)
        command = ["arena", "replay", folders.display_path(saved), "1"]
        line(out, f"To see it again, run: {command_line(command)}")


class _Ending(NamedTuple):
    record: Record | None
    log: list[LogEntry]
    saves: bool


def _play(
    spec: RunSpec, adviser: Player, game: Game, seeds: GameSeeds, screen: "_Screen", saves: bool
) -> _Ending:
    """The spec's players are in seat order."""
    conditions, names = spec.conditions, [player.name for player in spec.players]
    mine = names.index(_PERSON)
    advising = replace(adviser, name=free_name("adviser", names))

    def on_fault(fault: Fault) -> None:
        if fault.seat == mine:  # The person has left a game that is to be saved.
            screen.is_muted = True
            return
        name = names[fault.seat]
        if screen.state is None:
            raise ArenaError(f"{name} cannot start: it {fault.forfeit}") from None
        if has_stand_ins(len(names), spec.rank_by) and not fault.in_game_over:
            screen.say(f"{name} {one_line(fault.forfeit.reason)}. A stand-in plays on.", "yellow")

    with (
        redirect_stdout(sys.stdout),  # These two restore the streams at the end.
        redirect_stderr(sys.stderr),
        closing(SeatPool([*spec.players, advising], conditions, game, workers=1)) as pool,
        pool.seated([name for name in names if name != _PERSON]) as hosted,
        suppress(PersonLeft),
    ):
        advice = _Adviser(
            adviser.name, pool.seat(advising.name), mine, seeds.players[mine], conditions.limits
        )
        person = PersonSeat(game, screen, advice.hint, saves)
        seats = [hosted.get(name, person) for name in names]
        referee = pool.referee(names, seats, seeds, spec.rank_by, on_fault)
        referee.begin()
        screen.greet(referee.state)
        for mover in referee.turns():
            screen.show_move(mover)
        record = referee.finish()
        return _Ending(record, printed_in(game, record, hosted), person.saves)
    return _Ending(None, [], saves=False)


def _result(record: Record | None, mine: int) -> str:
    if not record or record.forfeit_of(mine):
        return "You left the game."
    points = record.points
    if points[mine] == 1:
        by_forfeit = len(record.forfeits) == len(points) - 1
        return f"You win by forfeit: {record.detail}" if by_forfeit else "You win."
    if record.winner:
        return f"{who_wins(record)}."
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
        self.is_muted = False

    def greet(self, state: State) -> None:
        self.state = state
        words = [f"You are {self._game.seats[self._mine]}.", self._game.move_help]
        self.say(" ".join([*filter(None, words), "You can also type help, hint, save or quit."]))

    def show_move(self, mover: int) -> None:
        assert self.state is not None
        sys.stdout, sys.stderr = self._streams  # A strategy under isolation `none` takes them.
        if not self.is_muted:
            line(self._out, f"{self._names[mover]}: {self.state.picture(self._mine).caption}")

    def show_position(self, everything: bool = False) -> None:
        assert self.state is not None
        picture = self.state.picture(None if everything else self._mine)
        scores = plain_scores(self.state, len(self._names))
        line(self._out, f"\n{board.scoreboard(self._game, self._names, scores)}")
        picture = board.in_terminal_colors(self._game, picture)
        board.print_picture(self._out, picture)
        board.print_legend(self._out, [picture])

    def say(self, text: str, style: str = "") -> None:
        sys.stdout, sys.stderr = self._streams  # A fault is told before the next move.
        paragraph(self._out, text, style)


class _Adviser:
    """Says what a strategy would do in the person's seat, knowing only what the person knows.

    It starts at the first hint, and each time catches up with the turns that it has missed.
    """

    def __init__(self, name: str, hosted: HostedSeat, seat: int, seed: int, limits: Limits) -> None:
        self._name, self._hosted, self._seat, self._seed = name, hosted, seat, seed
        self._bank = new_bank(limits)
        self._turns_seen = 0
        self._hint = ""

    def hint(self, told: Sequence[Any]) -> str:
        """`told` has the person's news on each turn so far."""
        try:
            if not self._turns_seen:
                self._hosted.begin(self._seed, self._seat, self._bank)
            for news in told[self._turns_seen :]:
                if self._bank:
                    self._bank.refill()
                self._hint = f"{self._name} would play: {one_line(self._hosted.choose_move(news))}"
                self._turns_seen += 1
        except Forfeit as fault:
            self._hosted.close()
            self._turns_seen = 0
            return f"There is no hint, because {self._name} {one_line(fault.reason)}"
        return self._hint
