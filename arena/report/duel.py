"""A duel's result, in the terminal."""

from rich.console import Console

from arena.report import tables
from arena.report.terminal import line, paragraph
from arena.results.summary import Summary
from arena.results.wording import caveats, duel_verdict
from arena.runner.duel import how_to_resume
from arena.tournament.formats.duel import DuelFormat


def print_duel(out: Console, summary: Summary, scheduler: str | None = None) -> None:
    run, kind = summary.run, summary.run.spec.format
    assert isinstance(kind, DuelFormat)
    test = kind.test(run)
    tables.print_faults(out, run)
    for sentence in duel_verdict.namesakes(run, kind.players) + duel_verdict.times_a_move(
        summary, kind.players
    ):
        paragraph(out, sentence)
    line(out, "\n".join(duel_verdict.scoreline(test)))
    paragraph(out, duel_verdict.conclusion(test), "bold")
    for caveat in caveats.sentences(summary):
        paragraph(out, caveat)
    if test.measure and not (test.verdict or test.only_repeats):
        line(out, how_to_resume(run.spec, run.folder, max(4 * run.count, 1000), scheduler))
