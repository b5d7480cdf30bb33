import click

from arena.cli import options


@click.command("report")
@click.argument("run", required=False)
@options.played_game
def command(run: str | None, game_file: str | None) -> None:
    """Print a run's tables, and write its reports again.

    RUN is a run's folder. The default is the newest under results/.
    """
    from pathlib import Path

    from arena.errors import ArenaError
    from arena.report import files, tables, terminal
    from arena.results.storage import folders
    from arena.results.storage.saved_run import SavedRun
    from arena.results.summary import Summary

    summary = Summary(
        SavedRun(Path(run) if run else folders.newest_first()[0]).with_game(game_file)
    )
    summary.run.verify()
    try:
        files.write_all(summary)
    except ArenaError:
        tables.print_run(terminal.console(), summary)
        raise
    tables.print_run(terminal.console(), summary)
