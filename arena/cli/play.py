import click

from arena.cli import options


@click.command("play")
@click.argument("player")
@click.option(
    "--as", "seat", metavar="SEAT", help="Your seat, such as blue. The default is the game's first."
)
@options.game
@options.seed
@options.config
@options.isolation
def command(player: str, seat: str | None, config: str | None, **given: str | None) -> None:
    """Play a game against a strategy, which takes every other seat."""
    from arena.authoring.play import play_against
    from arena.report import terminal

    play_against(terminal.console(), player, seat, config, **given)
