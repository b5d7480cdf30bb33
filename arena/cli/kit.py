import click


@click.command("kit")
@click.argument("file", default="tournament.toml")
@click.option("--out", metavar="ZIP", default="kit.zip", help="The default is kit.zip.")
def command(file: str, out: str) -> None:
    """Pack what a student needs for the tournament in FILE.

    The kit has the game, a starter, the rules and limits, and this Arena. It has no seed, roster,
    submission or baseline. The default FILE is tournament.toml.
    """
    from pathlib import Path

    from arena.organizing.kit.packing import write_kit
    from arena.report import terminal
    from arena.report.listener import ReportListener

    names = write_kit(file, Path(out), ReportListener())
    listing = "".join(f"  {name}\n" for name in names)
    terminal.line(
        terminal.console(),
        f"Wrote {out}, with:\n{listing}"
        "Give it to your students. Its README.md tells them what to do.",
    )
