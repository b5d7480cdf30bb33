"""A run's folder while games are coming in."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from arena.errors import ArenaError, GameError
from arena.players.seats.notices import Notice, NoticeKind
from arena.referee.plugins import hooks
from arena.referee.record import Record
from arena.results.frames import Results
from arena.results.storage import folders, store
from arena.results.storage.logs import LogEntry, Logs
from arena.results.storage.run_spec import RunSpec
from arena.results.storage.saved_run import SavedRun
from arena.results.summary import Summary
from arena.runner.interrupts import Interrupted
from arena.runner.listener import Listener
from arena.runner.workers.tasks import LoadResult


class Recorder:
    """The one writer of a run."""

    summary: Summary
    """Set when the recording has ended."""

    def __init__(self, folder: Path, writer: store.StoreWriter, listener: Listener) -> None:
        self._listener = listener
        self._warned: set[tuple[str, NoticeKind]] = set()
        self.folder = folder
        run = SavedRun(folder)
        self.spec = replace(run.spec, conditions=run.conditions)
        self.store = writer
        self.logs = Logs(folder, [player.name for player in self.spec.players])
        self.logs.create_folder()

    def add(self, records: Iterable[Record], log: Sequence[LogEntry]) -> list[Record]:
        """Store games that were just played, and return those that were new."""
        added = self.store.add(records)
        self.logs.add(log)
        for entry in log:
            if entry.notice:
                self._warn_once(entry.player, entry.notice)
        for record in added:
            hooks.call("arena_game_finished", record=record)
        return added

    def _warn_once(self, name: str, notice: Notice) -> None:
        # A leak costs the run little, so it is only logged for the author.
        if notice.kind is not NoticeKind.LEAKS and (name, notice.kind) not in self._warned:
            self._warned.add((name, notice.kind))
            self._listener.warn(f"{name} {notice.text}")


@contextmanager
def new_run(
    spec: RunSpec, loads: Mapping[str, LoadResult], listener: Listener, out: Path | None = None
) -> Iterator[Path]:
    """Create a run with no games in it, and keep its folder locked."""
    home = Path(spec.home)
    with writing_to(out or home / folders.RESULTS):
        folder = folders.create(home, spec.name, out)
    with folders.locked(folder):
        folders.unused(folder)  # Again, now that it is locked.
        with writing_to(folder), folders.emptied_on_error(folder):
            store.create(folder, replace(spec, home=folders.relative_path(home, folder.resolve())))
            if spec.conditions.game_code:
                spec.conditions.game_code.write_to(folder / folders.GAME)
            logs = Logs(folder, [player.name for player in spec.players])
            logs.create_folder()
            for player in spec.players:
                if player.name in loads:
                    logs.add(loads[player.name].log)
                elif player.exclusion:
                    text = player.exclusion.output + player.exclusion.message
                    logs.add([LogEntry(player.name, None, text, is_fault=True)])
            listener.run_created(SavedRun(folder))
        yield folder


@contextmanager
def recording(folder: Path, listener: Listener, advice: str = "") -> Iterator[Recorder]:
    """Take games, and tell the listener however that ends. `advice` is shown if it ends early."""
    try:
        with writing_to(folder):
            with store.writing(folder) as writer:
                recorder = Recorder(folder, writer, listener)
                yield recorder
            recorder.summary = Summary(SavedRun(folder))
            listener.run_ended(recorder.summary, stopped=False)
    except (KeyboardInterrupt, ArenaError) as stop:
        with suppress(ArenaError, OSError):  # The first error is the one to report.
            listener.run_ended(Summary(SavedRun(folder)), stopped=True)
        if isinstance(stop, GameError):  # A run cannot be resumed with other code.
            raise GameError(f"{stop}\nCorrect the game, and then start a new run.") from stop
        if isinstance(stop, ArenaError):
            raise ArenaError(f"{stop}\nThe stored games are kept. {advice}".strip()) from stop
        raise Interrupted(folder, advice) from None
    hooks.call("arena_run_finished", results=Results(recorder.summary))


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ArenaError(
            f"{folders.display_path(folder)} cannot be written: {error.strerror or error}."
        ) from None
