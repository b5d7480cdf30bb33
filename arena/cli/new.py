import click

from arena.cli import options


@click.command("new")
@click.argument("name")
@options.game
def command(name: str, game: str | None) -> None:
    """Create a strategy package in ./NAME."""
    from pathlib import Path

    from arena.authoring.scaffold import create

    click.echo(create(name, Path.cwd(), game))
