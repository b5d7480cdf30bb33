import click


@click.command("submit")
@click.argument("path")
@click.option(
    "--to",
    "link",
    metavar="LINK",
    required=True,
    envvar="ARENA_LINK",
    help="Your team's link. The default is the environment variable ARENA_LINK.",
)
def command(path: str, link: str) -> None:
    """Upload a file or a folder to your team's page, and wait for the verdict.

    The exit status is 0 if it is accepted, and 1 if it is not.
    """
    from pathlib import Path

    from arena.authoring.submit import submit
    from arena.text import printable

    is_accepted = submit(Path(path), link, lambda text: click.echo(printable(text)))
    raise click.exceptions.Exit(0 if is_accepted else 1)
