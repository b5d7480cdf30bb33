"""The life cycle of a run, whatever its format: start workers, check the players, play, store."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from arena.errors import ArenaError, InputError, Outage, TooFewPlayers, error_prefix
from arena.players.player import ExclusionKind
from arena.referee.record import Record
from arena.results.storage.logs import LogEntry
from arena.results.storage.run_spec import RunSpec
from arena.results.storage.saved_run import SavedRun
from arena.results.summary import Summary
from arena.runner import dispatch, interrupts
from arena.runner.held_games import held_games
from arena.runner.listener import Listener, OnGames
from arena.runner.recording import Recorder, new_run, recording
from arena.runner.resume import check_players_start
from arena.runner.reuse import Reuse
from arena.runner.workers.pool import WorkerPool, local_pool
from arena.text import counted, number_word
from arena.tournament.formats.blocks import Block

_QUICK_TO_REPORT = 10_000  # Games.
_NOT_RUN_ADVICE = "It has no marks. Mend that, and --reuse or the next edition adds its games."


class _TooFewStart(TooFewPlayers):
    exit_status = 1  # The players are at fault, and not the file.


def play_run(
    spec: RunSpec,
    listener: Listener,
    *,
    advice: Callable[[Path], str],
    out: Path | None = None,
    resume: SavedRun | None = None,
    reuse: SavedRun | None = None,
    scheduler: str | None = None,
    place: str = "",
) -> Summary:
    """Play a new run, or the rest of `resume`, whose folder the caller has locked.

    `advice` gives the text to show, for the run's folder, if the run ends early. `place` goes
    before a message about the settings.
    """
    with ExitStack() as running:
        workers = running.enter_context(_start_workers(spec, scheduler, listener))
        with (
            interrupts.deferred(),
            _open_folder(spec, workers, listener, out, resume, place) as folder,
            recording(folder, listener, advice(folder)) as recorder,
            running,  # Stops the workers before the reports are written.
            _announcing_interruption(spec, listener),
        ):
            _play_stages(workers, recorder, listener, reuse)
    return recorder.summary


def _play_stages(
    workers: WorkerPool, recorder: Recorder, listener: Listener, old: SavedRun | None
) -> None:
    reuse = Reuse(old, recorder, listener) if old else None
    run = SavedRun(recorder.folder)
    with listener.playing(run) as on_games:
        while not run.is_complete:
            copied = reuse.copy_stage(run) if reuse else 0
            listener.stage_started(run.count + copied, run.planned_games)
            _play_next_blocks(run, workers, recorder, on_games, listener.waiting)
            interrupts.check()
            run = SavedRun(recorder.folder)
    if reuse:
        reuse.finish()


@contextmanager
def _announcing_interruption(spec: RunSpec, listener: Listener) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        if spec.format.max_games(spec.names) > _QUICK_TO_REPORT:
            listener.warn("Stopping, and writing the reports so far.")
        raise


def _start_workers(
    spec: RunSpec, scheduler: str | None, listener: Listener
) -> AbstractContextManager[WorkerPool]:
    if not scheduler:
        return local_pool(spec)
    try:
        from arena.runner.workers.cluster.pool import dask_pool
    except ModuleNotFoundError:
        raise ArenaError(
            '--scheduler needs Dask. Install the extra: pip install ".[cluster]"'
        ) from None
    return dask_pool(spec, scheduler, listener.warn)


def _open_folder(
    spec: RunSpec,
    workers: WorkerPool,
    listener: Listener,
    out: Path | None,
    resume: SavedRun | None,
    place: str,
) -> AbstractContextManager[Path]:
    """Check that the players load, and only then create or reopen the run's folder."""
    if resume:
        check_players_start(resume, workers)
        return nullcontext(resume.folder)
    loads = dispatch.load_check(workers, spec.names)
    players = (dispatch.with_exclusion(player, loads) for player in spec.players)
    spec = replace(spec, players=tuple(player for player in players if not player.is_omitted))
    # A class's gauntlet is saved even with no games, so that each author can be told why.
    has_baseline = any(player.spec.baseline and not player.exclusion for player in spec.players)
    needs_games = not (has_baseline and any(player.spec.submissions for player in spec.players))
    if needs_games:
        _require_enough(spec)
    for player in spec.players:
        if player.spec.baseline and player.was_not_run:  # Everyone's marks depend on it.
            raise ArenaError(f"The baseline {player.name} {player.exclusion}.")
    for name, exclusion in spec.exclusions.items():
        if exclusion.kind is ExclusionKind.NOT_RUN:
            listener.warn(f"{name} {exclusion}. {_NOT_RUN_ADVICE}")
        else:
            listener.warn(f"{name} is excluded: {exclusion.message}")
    for sentence in (each for player in spec.players for each in player.passed_over_notes):
        listener.warn(sentence)
    if spec.anchor and spec.anchor not in spec.names:
        listener.warn(f"The anchor {spec.anchor} does not start, so 0 Elo is the field's mean.")
    with error_prefix(place):
        run_format = spec.format.for_field(spec.names, len(spec.players), listener.warn)
        if needs_games and not run_format.max_games(spec.names):
            raise TooFewPlayers("only baselines can start, so the gauntlet has no games.")
    return new_run(replace(spec, format=run_format), loads, listener, out)


def _require_enough(spec: RunSpec) -> None:
    if (starters := len(spec.names)) >= len(spec.seats):
        return
    seats = number_word(len(spec.seats))
    excluded = [f"{name} {exclusion}" for name, exclusion in spec.exclusions.items()]
    if not excluded:
        raise InputError(
            f"A tournament needs at least {seats} players, and this game has {starters} installed. "
            "Enter one strategy under several names, or install another."
        )
    summary = f"A match needs {seats} players, and only {counted(starters, 'player')} can start."
    advice = "For a traceback, run: arena check PLAYER"
    if any(p.exclusion and p.exclusion.kind is ExclusionKind.OTHER_GAME for p in spec.players):
        advice = f"The game is {spec.conditions.game}. A file's game key, or --game, names another."
    raise _TooFewStart("\n".join([summary, *excluded, advice]))


def _play_next_blocks(
    run: SavedRun,
    workers: WorkerPool,
    recorder: Recorder,
    on_games: OnGames,
    on_wait: dispatch.OnWait,
) -> None:
    """Play what the format asks for next, and store the games that it counts."""
    logs: dict[int, list[LogEntry]] = {}  # A game's log waits until the game is stored.

    def arrivals(held: dict[int, Record]) -> Iterator[list[Record]]:
        blocks = _unplayed(run.spec.format.next_blocks(run.spec.names, run), recorder, set(held))
        yield from [[record] for record in held.values()]
        try:
            for result in dispatch.play_blocks(workers, dispatch.spread(workers, blocks), on_wait):
                logs.update(result.logs)
                held.update((record.game, record) for record in result.records)
                yield result.records
        except Outage as outage:
            stop = LogEntry(outage.player, None, outage.log, is_fault=True)
            recorder.logs.add([*(entry for log in logs.values() for entry in log), stop])
            raise

    with held_games(run) as held:
        for records in run.spec.format.games_to_store(arrivals(held), run):
            log = [entry for record in records for entry in logs.pop(record.game, [])]
            on_games(recorder.add(records, log))
            for record in records:
                del held[record.game]


def _unplayed(blocks: Iterable[Block], recorder: Recorder, held: set[int]) -> Iterator[Block]:
    """A game that may cost money is a block of its own, so that it is stored as soon as it ends."""
    paid = recorder.spec.network_players
    for block in blocks:
        played = held | recorder.store.among([pairing.game for pairing in block])
        rest = [pairing for pairing in block if pairing.game not in played]
        if paid.intersection(block[0].players):
            yield from ([pairing] for pairing in rest)
        elif rest:
            yield rest
