from typing import Any

import click

from arena.cli import options


@click.command("play")
@click.argument("player")
@click.option(
    "--as", "seat", metavar="SEAT", help="Your seat, such as blue. The default is the game's first."
)
@click.option(
    "--hints",
    metavar="PLAYER",
    help="Who gives hints. The default is bayes in Frog Finder, and otherwise your opponent.",
)
@click.option("--out", metavar="DIR", help="Save the game in this new or empty folder.")
@options.game
@options.seed
@options.config
@options.isolation
def command(player: str, out: str | None, **given: Any) -> None:
    """Play a game against a strategy, which takes every other seat."""
    from arena.authoring.play import play_against
    from arena.report import terminal

    play_against(terminal.console(), player, folder=out, **options.with_default_config(given))
