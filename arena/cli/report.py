import click


@click.command("report")
@click.argument("run", required=False)
def command(run: str | None) -> None:
    """Print a run's tables, and write its reports again.

    RUN is a run's folder. The default is the newest under results/.
    """
    from arena.report import files, tables, terminal
    from arena.results.frames import load
    from arena.storage import folders

    results = load(run or folders.newest())
    results._snapshot.verify()
    files.write_all(results)
    tables.print_run(terminal.console(), results)
