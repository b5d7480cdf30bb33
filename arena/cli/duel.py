from typing import Any

import click

from arena.cli import options


@click.command("duel")
@click.argument("first", metavar="PLAYER")
@click.argument("second", metavar="PLAYER")
@click.option("--elo0", default=0.0, show_default=True, help="A lead that counts as no gain.")
@click.option("--elo1", default=20.0, show_default=True, help="A lead that must be found.")
@click.option(
    "--max-games",
    type=click.IntRange(1),
    metavar="N",
    default=20_000,
    help="Give up after this many. The default is 20000.",
)
@options.game
@options.seed
@options.config
@options.workers
@options.isolation
@options.out
@options.quiet
def command(first: str, second: str, **given: Any) -> None:
    """Play until it is known whether the first is stronger.

    A PLAYER is an installed strategy, file.py[:Class], a wheel, a folder with a bot.toml, or a
    command. It may have params: 'bayes(threshold=0.6)'.
    """
    from arena.api.tournaments import duel
    from arena.report import tables, terminal
    from arena.results import verdict
    from arena.storage.saved_run import SavedRun

    test = duel(first, second, **given)
    run = SavedRun(test.results.folder)
    out = terminal.console()
    tables.print_faults(out, run)
    terminal.line(out, "\n".join(verdict.scoreline(test)))
    terminal.paragraph(out, verdict.conclusion(test, *test.players), "bold")
    for caveat in verdict.duel_caveats(run):
        terminal.paragraph(out, caveat)
    tables.print_folder(out, run)
