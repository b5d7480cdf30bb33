import click

from arena.cli import options


@click.command("new")
@click.argument("name")
@click.option(
    "--language",
    type=click.Choice(["python", "javascript", "cpp", "java", "rust"], case_sensitive=False),
    default="python",
    help="The default is python.",
)
@options.game
@options.config
def command(name: str, language: str, game: str | None, config: str | None) -> None:
    """Create a strategy that plays at once, in ./NAME."""
    from pathlib import Path

    from arena.authoring.new.scaffold import create
    from arena.tournament.config.author_file import default_config

    click.echo(create(name, Path.cwd(), game, language, config or default_config(game)))
