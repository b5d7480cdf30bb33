from typing import Any

import click

from arena.cli import options


@click.command("run")
@click.argument("file", required=False)
@options.out
@click.option("--resume", metavar="RUN", help="Finish an interrupted run in its own folder.")
@click.option(
    "--reuse", metavar="RUN", help="Start a new run with the games of RUN that are still valid."
)
@options.seed
@click.option(
    "--games-per-pair", type=click.IntRange(1), metavar="N", help="In place of the file's."
)
@options.workers
@options.isolation
@options.scheduler
@options.quiet
def command(file: str | None, quiet: bool, **given: Any) -> None:
    """Play the tournament that FILE describes.

    The default is tournament.toml, or arena.toml in a folder that has only that.
    """
    from arena.report import tables, terminal
    from arena.report.listener import ReportListener
    from arena.runner.tournament import run_tournament
    from arena.tournament.config.author_file import default_tournament

    file = file or default_tournament()
    tables.print_run(terminal.console(), run_tournament(file, ReportListener(quiet), **given))
