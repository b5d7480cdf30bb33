from math import isnan

import click

from arena.cli import options

_DEFAULT_SECONDS = 30


@click.command("ladder")
@click.argument("file")
@options.site
@click.option("--once", is_flag=True, help="Look at the files once and exit, as for cron or CI.")
@click.option(
    "--every",
    type=click.FloatRange(0, 10**6, min_open=True),
    metavar="SECONDS",
    help=f"How often to look at the files. The default is {_DEFAULT_SECONDS}.",
)
@click.option(
    "--final", is_flag=True, help="End the ladder with one last edition, on new deals for everyone."
)
@options.names
@options.anonymous
@options.quiet
def command(
    file: str,
    out: str,
    once: bool,
    every: float | None,
    final: bool,
    names: bool,
    anonymous: bool,
    quiet: bool,
) -> None:
    """Keep the tournament in FILE up to date, and published.

    Whenever a submission arrives, changes or is withdrawn, this plays only the new games. That is
    practice. The edition that --final plays decides the grades.
    """
    if (once or final) and every:
        flag = "--once" if once else "--final"
        raise click.UsageError(f"{flag} looks only once, so it takes no --every.")
    hidden = options.hidden(names, anonymous)
    if every and isnan(every):
        raise click.UsageError("--every takes a number of seconds.")
    from pathlib import Path

    from arena.organizing.ladder.updates import keep_ladder
    from arena.report.listener import ReportListener

    seconds = None if once or final else every or _DEFAULT_SECONDS
    keep_ladder(file, Path(out), seconds, final, hidden, ReportListener(quiet, with_reports=False))
