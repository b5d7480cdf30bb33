"""Writing the public site, each author's feedback and grades.csv."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from arena.errors import InputError
from arena.publishing import feedback
from arena.publishing.grades import Grades
from arena.publishing.output import FEEDBACK, GRADES, PUBLIC, Output, Shown, claimed
from arena.publishing.projection import Projection, save
from arena.referee.conditions import SHORT_SEED
from arena.report import files, page
from arena.report.page.history import Entry
from arena.results.summary import Summary
from arena.runner.listener import Listener
from arena.storage.run_spec import RunSpec
from arena.storage.saved_run import SavedRun


def publish_run(run: SavedRun, out: Path, anonymous: bool, listener: Listener) -> None:
    run.require_whole_run("published")
    if not run.is_complete:
        raise InputError(
            f"{run.folder} is incomplete, so its grades would be wrong. Finish it first, with "
            "--resume."
        )
    run.verify()
    with claimed(out) as output, listener.status("Publishing"):
        was_anonymous = output.shown.is_anonymous
        publish(Projection(run, anonymous), output)
    if was_anonymous and not anonymous:
        listener.warn(
            f"{out} had pseudonyms, and now has the real names. If you did not mean that, publish "
            "again with --anonymous before anyone sees it."
        )
    for caveat in caveats(run.spec, anonymous):
        listener.warn(caveat)


def publish(projection: Projection, output: Output, history: Sequence[Entry] = ()) -> None:
    """A ladder gives its `history`, under the names that the public knows."""
    run = projection.run
    spec = projection.spec(projection.players, run.spec.format.renamed(projection.name))
    shown = Shown(projection.is_anonymous, history[-1].edition if history else None)
    with output.replacing(shown) as draft:
        public = Summary(save(draft / "run", spec, map(projection.record, run.records())))
        _write_site(public, history, draft / PUBLIC)
        grades = Grades(projection, public)
        feedback.write_all(projection, grades, draft / FEEDBACK)
        with files.replacing(draft / GRADES) as stream:
            grades.write_csv(stream)


def _write_site(public: Summary, history: Sequence[Entry], folder: Path) -> None:
    writers = files.table_writers(public)
    if history:
        writers["history.csv"] = lambda stream: files.write_csv(stream, Entry._fields, history)
    downloads = list(writers)
    writers["index.html"] = lambda stream: stream.write(
        page.render(public, history=history, downloads=downloads)
    )
    folder.mkdir()
    for name, write in writers.items():
        with files.replacing(folder / name) as stream:
            write(stream)


def caveats(spec: RunSpec, anonymous: bool) -> Iterator[str]:
    """Say what the organizer should know before anyone else sees the files."""
    if len(spec.conditions.seed) < SHORT_SEED:
        yield (
            "The run's seed is short, so it can be found from the published games by trying. It "
            f"gives away all deals{', and who played them' * anonymous}. Leave seed out of the "
            "file."
        )
    if anonymous and spec.format.games_per_pair % len(spec.seats):
        yield (
            f"With games_per_pair = {spec.format.games_per_pair}, the players did not get each "
            "seat equally often. Who had the first one more often goes by their real names, and "
            "so hints at them."
        )
    for player in spec.players:
        for note in player.passed_over_notes:
            yield f"{note} It has no grade and no feedback."
