import click

from arena.cli import options


@click.command("replay")
@click.argument("run")
@click.argument("game", type=click.IntRange(1, 10**9))
@click.option(
    "--as",
    "seat",
    metavar="NAME",
    help="Show only what this player or seat, such as red, knew, and what it printed.",
)
@click.option(
    "--debug",
    metavar="NAME",
    help="Feed the game to this player's present code. In feedback, name your own copy, such as "
    "bot.py.",
)
@click.option(
    "--ply",
    type=click.IntRange(1),
    metavar="N",
    help="With --debug, stop in the debugger at move N, or profile only that move.",
)
@click.option("--profile", is_flag=True, help="With --debug, show where the strategy's time went.")
@click.option(
    "--write-input",
    metavar="FILE",
    help="With --debug, only write what a program is sent, up to any --ply.",
)
@click.option(
    "--unconfined",
    is_flag=True,
    help="With --debug, run the code outside the sandbox, with your rights.",
)
@options.played_game
def command(
    run: str,
    game: int,
    seat: str | None,
    debug: str | None,
    ply: int | None,
    profile: bool,
    write_input: str | None,
    unconfined: bool,
    game_file: str | None,
) -> None:
    """Show one game of a run, move by move."""
    for flag, value in (
        ("--ply", ply),
        ("--profile", profile),
        ("--write-input", write_input),
        ("--unconfined", unconfined),
    ):
        if value and not debug:
            raise click.UsageError(f"{flag} goes with --debug NAME.")
    if profile and write_input:
        raise click.UsageError("--write-input runs no code, so it takes no --profile.")
    if seat and debug:
        raise click.UsageError("--debug shows that player's own view, so it takes no --as.")
    from pathlib import Path

    from arena.authoring.debugging.debug import debug_game
    from arena.report import board, replay, terminal
    from arena.results.storage.saved_run import SavedRun

    saved = SavedRun(Path(run)).with_game(game_file)
    [record] = saved.records([game])
    if debug:
        status = debug_game(saved, record, debug, ply, write_input, profile, unconfined)
        raise click.exceptions.Exit(status)
    viewer = board.seat_named(saved.game, seat, record.players) if seat else None
    with saved.game_errors():
        replay.print_replay(terminal.console(), saved, record, viewer)
