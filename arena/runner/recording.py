"""A run's folder while games are coming in."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from arena.errors import ArenaError
from arena.plugins import hooks
from arena.referee.record import Record
from arena.report import files
from arena.results.frames import Results
from arena.results.summary import Summary
from arena.runner.interrupts import Interrupted
from arena.runner.prepare import Plan
from arena.storage import folders, store
from arena.storage.logs import LogEntry, Logs
from arena.storage.manifest import Manifest, Participant
from arena.storage.saved_run import SavedRun
from arena.workers.tasks import LoadResult


class Recording:
    """The one writer of a run."""

    results: Results
    """Set when the recording has ended."""

    def __init__(self, folder: Path, manifest: Manifest, writer: store.StoreWriter) -> None:
        self.folder = folder
        self.manifest = manifest
        self.store = writer
        self.logs = Logs(folder, [player.name for player in manifest.players])

    def add(self, records: Iterable[Record], notes: Iterable[LogEntry]) -> int:
        """Store some games, and return how many were new."""
        added = self.store.add(records)
        self.logs.add(notes)
        for record in added:
            hooks.call("arena_game_finished", record=record)
        return len(added)


@contextmanager
def new_folder(
    plan: Plan,
    players: tuple[Participant, ...],
    auditions: Mapping[str, LoadResult],
    out: Path | None,
) -> Iterator[Path]:
    """Start a run with no games in it, and hold its folder."""
    with _writing_to(out or plan.settings.home / folders.RESULTS):
        folder = folders.create(plan.settings.home, plan.settings.name, out)
    with folders.locked(folder):
        with _writing_to(folder):
            folders.check_unused(folder)
            store.create(folder, plan.manifest(players, folder))
            logs = Logs(folder, [player.name for player in players])
            for player in players:
                tried = auditions.get(player.name)
                logs.add(
                    tried.notes if tried else [LogEntry(player.name, None, player.reason, True)]
                )
            files.write_run_json(SavedRun(folder))
        yield folder


@contextmanager
def recording(folder: Path, advice: str = "") -> Iterator[Recording]:
    """Take games, then write the reports, however it ends. `advice` says how to go on."""
    try:
        with _writing_to(folder):
            with store.writing(folder) as writer:
                run = Recording(folder, SavedRun(folder).manifest, writer)
                yield run
            summary = Summary(SavedRun(folder))
            run.results = Results(summary)
            files.write_all(summary)
    except (KeyboardInterrupt, ArenaError) as stop:
        with suppress(ArenaError, OSError):  # The first trouble is the one to tell of.
            files.write_all(Summary(SavedRun(folder)), stopped=True)
        if isinstance(stop, ArenaError):
            raise ArenaError(f"{stop}\nThe stored games are kept. {advice}".strip()) from stop
        raise Interrupted(folder, advice) from None
    hooks.call("arena_run_finished", results=run.results)


@contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ArenaError(
            f"{folders.display_path(folder)} cannot be written: {error.strerror or error}."
        ) from None
