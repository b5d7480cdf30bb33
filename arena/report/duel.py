"""A duel's result, in the terminal."""

from rich.console import Console

from arena.formats.duel import DuelFormat
from arena.report import tables
from arena.report.terminal import line, paragraph
from arena.results import verdict
from arena.results.summary import Summary
from arena.runner.duel import how_to_resume


def print_duel(out: Console, summary: Summary, scheduler: str | None = None) -> None:
    run, kind = summary.run, summary.run.spec.format
    assert isinstance(kind, DuelFormat)
    test = kind.test(run.winners())
    tables.print_faults(out, run)
    for sentence in verdict.namesakes(run, kind.players) + verdict.times_a_move(
        summary, kind.players
    ):
        paragraph(out, sentence)
    line(out, "\n".join(verdict.scoreline(test)))
    paragraph(out, verdict.conclusion(test, *kind.players), "bold")
    for caveat in verdict.duel_caveats(run):
        paragraph(out, caveat)
    if test.verdict is None:
        line(out, how_to_resume(run.spec, run.folder, max(4 * run.count, 1000), scheduler))
