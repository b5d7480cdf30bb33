from contextlib import suppress

import click

from arena.errors import ArenaError
from arena.text import printable


@click.command("serve")
@click.argument("file")
@click.option(
    "--out",
    metavar="DIR",
    required=True,
    help="The term's folder: a new or empty one, or the one from the last start.",
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
@click.option(
    "--url", metavar="PUBLIC_URL", help="The address that students open, behind a reverse proxy."
)
def command(file: str, out: str, host: str, port: int, url: str | None) -> None:
    """Take uploads from the teams of FILE's roster, and keep a leaderboard.

    Each team gets a secret link, in DIR/links.csv. An upload is checked in the sandbox, and plays
    once it is accepted. At the time `closes` in FILE, a final decides the grades.
    """
    from importlib.util import find_spec

    if not all(map(find_spec, ["starlette", "uvicorn", "python_multipart"])):
        raise ArenaError('The server needs Starlette. Install the extra: pip install ".[serve]"')
    from pathlib import Path

    from arena.organizing.server.serve import serve

    serve(file, Path(out), host, port, url, lambda text: click.echo(printable(text)), _log)


def _log(text: str) -> None:
    with suppress(OSError):  # The log may be on the disk that is full.
        click.echo(printable(text), err=True)
