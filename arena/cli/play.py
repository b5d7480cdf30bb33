import click

from arena.cli import options


@click.command("play")
@click.argument("player")
@click.option("--as", "seat", metavar="SEAT", help="Your seat: red (the default) or blue.")
@options.seed
@options.config
@options.isolation
def command(
    player: str, seat: str | None, seed: str | None, config: str | None, isolation: str | None
) -> None:
    """Play a game against a strategy."""
    from arena.authoring.play import play_against
    from arena.report import terminal

    play_against(terminal.console(), player, seat, config, seed=seed, isolation=isolation)
