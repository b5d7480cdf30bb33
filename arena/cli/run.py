from typing import Any

import click

from arena.cli import options


@click.command("run")
@click.argument("file")
@options.out
@click.option("--resume", metavar="RUN", help="Finish an interrupted run in its own folder.")
@click.option(
    "--reuse", metavar="RUN", help="Start a new run with the games of RUN that still hold."
)
@options.seed
@click.option(
    "--games-per-pair", type=click.IntRange(1), metavar="N", help="In place of the file's."
)
@options.workers
@options.isolation
@click.option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster.")
@options.quiet
def command(file: str, **given: Any) -> None:
    """Play the round robin of a tournament file."""
    from arena.report import tables, terminal
    from arena.results.summary import Summary
    from arena.runner.run import run
    from arena.storage.saved_run import SavedRun

    tables.print_run(terminal.console(), Summary(SavedRun(run(file, **given).folder)))
