"""`arena play`: a person against a strategy."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stderr, redirect_stdout, suppress

from rich.console import Console

from arena.checks.trial import CHECK_OPPONENT
from arena.errors import ArenaError
from arena.game import Game, IllegalMove, State
from arena.referee.observer import import_object
from arena.referee.seat import Forfeit, Seat
from arena.referee.seeds import game_seeds
from arena.report import board
from arena.report.progress import Messages
from arena.report.terminal import line, paragraph
from arena.runner.match import plan_match


def play_against(
    out: Console, player: str, seat: str | None, config: str | None, **options: object
) -> None:
    plan = plan_match("play", [player, CHECK_OPPONENT], config, Messages(), None, **options)
    game, opponent = plan.game, plan.entrants[0]
    mine = board.seat_named(game, seat) if seat else 0
    if opponent.reason:
        raise ArenaError(f"{opponent.name} cannot start: {opponent.reason}")
    names = ("you", opponent.name) if mine == 0 else (opponent.name, "you")
    seeds = game_seeds(plan.job.seed, game.seats, 1, {})
    state = game.start(seeds.chance())

    with closing(plan.job.seat_pool(game)) as seat_pool, seat_pool.seated([opponent.name]) as seats:
        strategy = seats[opponent.name]
        try:
            with _own_streams():
                strategy.begin(seeds.players[1 - mine])
        except Forfeit as fault:
            raise ArenaError(f"{opponent.name} cannot start: it {fault}") from None
        paragraph(
            out,
            f"You are {game.seats[mine]}. {game.move_help} Type quit to leave.".replace("  ", " "),
        )
        try:
            ending = _play(out, game, state, names, mine, strategy)
        except Forfeit as fault:
            ending = f"You win by forfeit: {opponent.name} {fault}"
    _show(out, game, state, names, None)
    paragraph(out, ending, "bold")


def _play(
    out: Console, game: Game, state: State, names: tuple[str, str], mine: int, strategy: Seat
) -> str:
    """Play to the end, and say how it went."""
    observer = import_object(game.observer)()
    while state.termination is None:
        seat = state.to_move
        if seat == mine:
            _show(out, game, state, names, mine)
            view = observer.observe(state.news_for(mine))
            if not game.move_help:
                spellings = map(observer.spell, view.legal_moves)
                labels = getattr(view, "move_names", ())
                listed = (
                    [f"{s} ({n})" for s, n in zip(spellings, labels, strict=True)]
                    if labels
                    else spellings
                )
                paragraph(out, f"Moves: {', '.join(listed)}")
            if not _take_turn(out, state):
                return "You left the game."
        else:
            with _own_streams():
                move = strategy.choose_move(state.news_for(seat))
            try:
                state.apply(move)
            except IllegalMove as error:
                raise Forfeit.illegal(error) from None
        line(out, f"{names[seat]}: {state.picture(mine).caption}")
    with suppress(Forfeit), _own_streams():
        strategy.game_over(state.news_for(1 - mine))
    lead = state.scores[mine] - state.scores[1 - mine]
    return "You win." if lead > 0 else f"{names[1 - mine]} wins." if lead else "It is a draw."


def _take_turn(out: Console, state: State) -> bool:
    """Ask until the move is legal. Return `False` if the person leaves."""
    while True:
        try:
            typed = input("Your move: ").strip()
        except EOFError:
            typed = "quit"
        if typed.lower() in ("quit", "exit", "q"):
            return False
        try:
            state.apply(typed)
        except IllegalMove as error:
            line(out, f"{error}.", "yellow")
        else:
            return True


def _show(
    out: Console, game: Game, state: State, names: tuple[str, str], viewer: int | None
) -> None:
    picture = state.picture(viewer)
    line(out, f"\n{board.scoreboard(game, names, state.scores)}")
    board.print_picture(out, picture)
    board.print_legend(out, [picture])


@contextmanager
def _own_streams() -> Iterator[None]:
    """Take back the standard streams, which a strategy under isolation `none` is given."""
    with redirect_stdout(sys.stdout), redirect_stderr(sys.stderr):
        yield
