from typing import Any

import click

from arena.cli import options


@click.command("duel")
@click.argument("players", metavar="PLAYER PLAYER", nargs=-1)
@click.option("--elo0", type=float, help="A lead that counts as no gain. The default is 0.")
@click.option("--elo1", type=float, help="A lead that must be found. The default is 20.")
@click.option(
    "--max-games",
    type=click.IntRange(1),
    metavar="N",
    help="Give up after this many. The default is 20000.",
)
@click.option(
    "--resume",
    metavar="RUN",
    help="Go on with a stopped or undecided duel. Its players and settings need not be repeated.",
)
@options.game
@options.openings
@options.paired
@options.seed
@options.config
@options.workers
@options.isolation
@options.scheduler
@options.out
@options.quiet
def command(players: tuple[str, ...], quiet: bool, **given: Any) -> None:
    """Play until it is known whether the first is stronger.

    A PLAYER is an installed strategy, file.py[:Class], a wheel, a folder, a zip file or a command.
    It may have a name, as in old=v1.py, and params: 'bayes(threshold=0.6)'.
    """
    from arena.report import tables, terminal
    from arena.report.listener import ReportListener
    from arena.runner.duel import run_duel

    bounds = {name: value for name in ("elo0", "elo1") if (value := given.pop(name)) is not None}
    given = options.with_default_config(given)
    summary = run_duel(players, ReportListener(quiet), bounds=bounds, **given)
    out = terminal.console()
    tables.print_duel(out, summary, given["scheduler"])
    tables.print_folder(out, summary.run)
