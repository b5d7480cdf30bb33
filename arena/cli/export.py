import click

from arena.cli import options

_FORMATS = ("jsonl", "csv", "pgn")


@click.command("export")
@click.argument("run", required=False)
@click.option(
    "--format",
    "form",
    type=click.Choice(_FORMATS),
    help="A game a line, a move a row, or chess games. The default is FILE's ending, or jsonl.",
)
@click.option("--output", metavar="FILE", help="The default is standard output.")
@click.option("--player", metavar="NAME", help="Write only the games of this player.")
@options.played_game
def command(
    run: str | None, game_file: str | None, form: str | None, output: str | None, player: str | None
) -> None:
    """Write a run's games with their moves.

    RUN is a run's folder. The default is the newest under results/.
    """
    import sys
    from contextlib import redirect_stdout
    from pathlib import Path

    from arena.report import files
    from arena.results.storage import folders
    from arena.results.storage.saved_run import SavedRun

    form = form or next((f for f in _FORMATS if (output or "").lower().endswith(f".{f}")), "jsonl")
    stream = sys.stdout
    with redirect_stdout(sys.stderr):  # A game may print while it is replayed.
        saved = SavedRun(Path(run) if run else folders.newest_first()[0]).with_game(game_file)
        if output and output != "-":
            files.export_to(saved, form, Path(output), player)
        else:
            stream.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
            files.export(saved, form, stream, player)
