import click


@click.command("new")
@click.argument("name")
def command(name: str) -> None:
    """Create a strategy package in ./NAME."""
    from pathlib import Path

    from arena.authoring.scaffold import create

    click.echo(create(name, Path.cwd()))
