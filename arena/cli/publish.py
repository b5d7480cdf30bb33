import click

from arena.cli import options


@click.command("publish")
@click.argument("run", required=False)
@options.site
@options.anonymous
def command(run: str | None, out: str, anonymous: bool) -> None:
    """Write a run's public site, each author's feedback and grades.csv.

    RUN is a run's folder. The default is the newest under results/.
    """
    from pathlib import Path

    from arena.publishing.publish import publish_run
    from arena.report import terminal
    from arena.report.listener import ReportListener
    from arena.storage import folders
    from arena.storage.saved_run import SavedRun

    saved = SavedRun(Path(run) if run else folders.newest())
    publish_run(saved, Path(out), anonymous, ReportListener())
    terminal.line(
        terminal.console(),
        f"Published {folders.display_path(saved.folder)}.\n"
        f"For everyone:    {Path(out, 'public', 'index.html')}\n"
        f"For each author: a folder of their own in {Path(out, 'feedback')}\n"
        f"For you alone:   {Path(out, 'grades.csv')}",
    )
