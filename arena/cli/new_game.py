import click


@click.command("new-game")
@click.argument("name")
def command(name: str) -> None:
    """Create a small game to edit, in ./NAME."""
    from pathlib import Path

    from arena.authoring.new.scaffold import create_game

    click.echo(create_game(name, Path.cwd()))
