import click

from arena.cli import options


@click.command("publish")
@click.argument("run", required=False)
@options.site
@options.names
@options.anonymous
@options.played_game
def command(run: str | None, game_file: str | None, out: str, names: bool, anonymous: bool) -> None:
    """Write a run's public site, each author's feedback and grades.csv.

    RUN is a run's folder. The default is the newest tournament under results/. A folder that was
    published before keeps its names or pseudonyms, unless you give --names or --anonymous.
    """
    hidden = options.hidden(names, anonymous)
    from pathlib import Path

    from arena.organizing.publishing.publish import newest_tournament, publish_run
    from arena.report import terminal
    from arena.report.listener import ReportListener
    from arena.results.storage import folders
    from arena.results.storage.saved_run import SavedRun
    from arena.text import counted

    saved = (SavedRun(Path(run)) if run else newest_tournament()).with_game(game_file)
    pseudonyms = len(publish_run(saved, Path(out), hidden, ReportListener()).pseudonyms)
    shown = counted(pseudonyms, "pseudonym") if pseudonyms else "the real names"
    terminal.line(
        terminal.console(),
        f"Published {folders.display_path(saved.folder)}, with {shown}.\n"
        f"For everyone:    {Path(out, 'public', 'index.html')}\n"
        f"For each author: a folder of their own in {Path(out, 'feedback')}\n"
        f"For you alone:   {Path(out, 'grades.csv')}",
    )
