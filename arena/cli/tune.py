from typing import Any

import click

from arena.cli import options


@click.command("tune")
@click.argument("player")
@click.option(
    "--param",
    "params",
    metavar="NAME=LOW:HIGH",
    multiple=True,
    required=True,
    help="A param to search. Whole numbers stay whole, and NAME=a,b,c lists choices. Repeat it.",
)
@click.option(
    "--against",
    metavar="PLAYER",
    multiple=True,
    help="An opponent. Repeat it for more. The default is PLAYER as it is.",
)
@click.option(
    "--games",
    type=click.IntRange(1),
    metavar="N",
    default=4000,
    help="The games for the search, and the most for the test after it. The default is 4000.",
)
@options.game
@options.openings
@options.paired
@options.seed
@options.config
@options.workers
@options.isolation
@options.out
@options.quiet
def command(
    player: str, params: tuple[str, ...], against: tuple[str, ...], quiet: bool, **given: Any
) -> None:
    """Search for a strategy's best params.

    It ends by testing the best settings against the defaults, on new deals.
    """
    from arena.authoring.tuning import printing
    from arena.authoring.tuning.progress import TuningReportListener
    from arena.authoring.tuning.space import parse_params
    from arena.authoring.tuning.tuner import run_tuning
    from arena.report import terminal

    given = options.with_default_config(given)
    tuned = run_tuning(player, parse_params(params), against, TuningReportListener(quiet), **given)
    printing.print_tuning(terminal.console(), tuned)
