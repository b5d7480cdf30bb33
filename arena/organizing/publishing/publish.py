"""Writing the public site, each author's feedback and grades.csv."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from arena.errors import InputError
from arena.organizing.publishing import feedback
from arena.organizing.publishing.grades import Grades
from arena.organizing.publishing.output import FEEDBACK, GRADES, PUBLIC, Output, claimed
from arena.organizing.publishing.projection import Projection, save
from arena.organizing.publishing.pseudonyms import Hidden
from arena.referee.conditions import SHORT_SEED
from arena.report import files, page
from arena.report.page.history import Entry
from arena.results.storage import folders
from arena.results.storage.run_spec import RunSpec
from arena.results.storage.saved_run import SavedRun
from arena.results.summary import Summary
from arena.runner.listener import Listener
from arena.tournament.config.roster_matching import match_roster
from arena.tournament.formats.stages import StagedFormat


class LadderEdition(NamedTuple):
    """What a ladder adds to a run."""

    number: int
    is_final: bool
    notice: str
    """Says whether it counts."""
    history: Sequence[Entry]
    """Under the names that the public knows."""
    notes: Mapping[str, Sequence[str]]
    """Sentences for each player's feedback."""


def newest_tournament() -> SavedRun:
    for run in map(SavedRun, folders.newest_first()):
        if run.spec.is_tournament:
            return run
    raise InputError(
        f"There is no tournament under {folders.RESULTS}/. Name a run's folder, or make one with "
        "arena run."
    )


def publish_run(run: SavedRun, out: Path, hidden: Hidden | None, listener: Listener) -> Projection:
    """With no `hidden`, a folder that was published before keeps its choice."""
    run.require_whole_run("published")
    if not run.is_complete:
        raise InputError(
            f"{run.folder} is incomplete, so its grades would be wrong. Finish it first, with "
            "--resume."
        )
    run.verify()
    run.game  # noqa: B018  # If it is missing, the message must name this run, and not a copy.
    with claimed(out) as output:
        projection = Projection(run, output.publication.hidden if hidden is None else hidden)
        publish(projection, output, listener)
    return projection


def publish(
    projection: Projection, output: Output, listener: Listener, edition: LadderEdition | None = None
) -> None:
    run = projection.run
    output.require_related(run.spec, run.home)
    spec = projection.spec(projection.players)
    number, notes = (edition.number, edition.notes) if edition else (None, {})
    home = output.way_to(run.home)
    publication = output.publication.followed_by(run.spec, home, projection.hidden, number)
    with listener.status("Publishing"), output.replacing(publication, listener.warn) as draft:
        saved = save(draft / "run", spec, map(projection.record, run.records()))
        public = Summary(saved, is_practice=bool(edition and not edition.is_final))
        _write_site(public, edition, draft / PUBLIC)
        grades = Grades(projection, public, publication, notes)
        feedback.write_all(projection, grades, draft / FEEDBACK)
        with files.replacing(draft / GRADES) as stream:
            grades.write_csv(stream)
    for caveat in _caveats(run.spec, bool(projection.pseudonyms)):
        listener.warn(caveat)


def _write_site(public: Summary, edition: LadderEdition | None, folder: Path) -> None:
    writers = files.table_writers(public)
    history, notice = (edition.history, edition.notice) if edition else ((), "")
    if history:
        writers["history.csv"] = lambda stream: files.write_csv(stream, Entry._fields, history)
    downloads = list(writers)
    writers["index.html"] = lambda stream: stream.write(
        page.render(public, history=history, notice=notice, downloads=downloads)
    )
    folder.mkdir()
    for name, write in writers.items():
        with files.replacing(folder / name) as stream:
            write(stream)


def _caveats(spec: RunSpec, anonymous: bool) -> Iterator[str]:
    """Say what the organizer should know before anyone else sees the files."""
    if len(spec.conditions.seed) < SHORT_SEED:
        secrets = "all deals, and who played them" if anonymous else "all deals"
        yield (
            "The run's seed is short, so it can be found from the published games by trying. It "
            f"gives away {secrets}. Leave seed out of the file."
        )
    is_staged = isinstance(spec.format, StagedFormat)
    follows_names = is_staged or spec.format.seats > 2 or spec.format.games_per_pair % 2
    if anonymous and spec.format.has_old_rules and follows_names:
        yield (
            "An earlier version played this run, and its seats or pairings follow from the real "
            "names. Someone with the class list could tell who is who. Play it again to hide that."
        )
    for player in spec.players:
        for note in player.passed_over_notes:
            yield f"{note} It has no grade and no feedback."
    yield from match_roster(spec.roster, spec.players).warnings
