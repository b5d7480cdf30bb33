"""`arena.run`: a whole tournament."""

import os
import shlex
from collections.abc import Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.config.settings import Settings, Tournament, checked_options, read_settings
from arena.errors import ArenaError, InputError, error_prefix
from arena.formats import round_robin
from arena.players.resolve import gather
from arena.report.progress import Messages
from arena.results.frames import Results
from arena.runner import interrupts, isolation, resume
from arena.runner.prepare import Plan, make_plan, require_two
from arena.runner.recording import Recording, new_folder, recording
from arena.storage import folders
from arena.storage.saved_run import SavedRun
from arena.text import counted
from arena.workers import pool
from arena.workers.tasks import LoadResult

Folder = str | os.PathLike[str] | None
Options = Mapping[str, Any]


def run(
    tournament: Tournament,
    *,
    out: Folder = None,
    resume: Folder = None,
    reuse: Folder = None,
    seed: int | str | None = None,
    games_per_pair: int | None = None,
    workers: int | None = None,
    isolation: str | None = None,
    scheduler: str | None = None,
    quiet: bool = False,
) -> Results:
    """Play the round robin of a tournament file, or of a dict of the same shape.

    The options are those of `arena run`. It writes the run's folder, and prints no tables.
    """
    if resume and (reuse or out):
        raise InputError(
            "--resume finishes a run in its own folder, so it takes neither --reuse nor --out."
        )
    settings = replace(read_settings(tournament), **checked_options(workers=workers))
    options = checked_options(seed=seed, games_per_pair=games_per_pair, isolation=isolation)
    messages = Messages(quiet)
    if resume:
        return _resume(settings, options, SavedRun(Path(resume)), scheduler, messages)
    old = SavedRun(Path(reuse)) if reuse else None
    return _start(settings, options, old, Path(out) if out else None, scheduler, messages)


def _start(
    settings: Settings,
    options: Options,
    old: SavedRun | None,
    out: Path | None,
    scheduler: str | None,
    messages: Messages,
) -> Results:
    if out:
        folders.check_unused(out)
    plan = _plan(settings, options, old, out, messages, on_cluster=bool(scheduler))
    with ExitStack() as running:
        workers = running.enter_context(start_workers(plan, scheduler))
        with interrupts.deferred():
            auditions = pool.audition(workers, plan.job.sources)
            with (
                _begin(plan, auditions, out, messages) as folder,
                recording(folder, _advice(settings, folder, scheduler)) as current,
                running,  # Lets the workers go before the reports are written.
            ):
                if old:
                    _reuse(old, plan, current, messages)
                _play(workers, current, messages)
    return current.results


def _resume(
    settings: Settings, options: Options, old: SavedRun, scheduler: str | None, messages: Messages
) -> Results:
    with folders.locked(old.folder), ExitStack() as running:
        options = {**old.manifest.options, **options}
        plan = _plan(settings, options, old, None, messages, on_cluster=bool(scheduler))
        _check_unchanged(old, plan)
        workers = running.enter_context(start_workers(plan, scheduler))
        with interrupts.deferred():
            _check_still_start(old, workers)
            with (
                recording(old.folder, _advice(settings, old.folder, scheduler)) as current,
                running,
            ):
                _play(workers, current, messages)
    return current.results


def _plan(
    settings: Settings,
    options: Options,
    old: SavedRun | None,
    out: Path | None,
    messages: Messages,
    on_cluster: bool,
) -> Plan:
    if old:
        old.verify()
    settings = replace(settings, **options)
    with error_prefix(settings.place), messages.status("Preparing the players"):
        entrants = gather(settings.entries, settings.home, messages.say)
    # On a cluster it is the workers' machines that count, and each checks its own.
    level = (
        (settings.isolation or "sandbox")
        if on_cluster
        else isolation.choose(settings.isolation, messages.warn)
    )
    return make_plan(
        settings,
        entrants,
        messages,
        level=level,
        earlier=old.manifest if old else None,
        runs=[out, old.folder if old else None],
        options=options,
    )


def start_workers(plan: Plan, scheduler: str | None) -> AbstractContextManager[pool.WorkerPool]:
    if not scheduler:
        return pool.local_pool(plan.job)
    try:
        from arena.workers.dask_pool import dask_pool
    except ModuleNotFoundError:
        raise ArenaError(
            '--scheduler needs Dask. Install the extra: pip install ".[cluster]"'
        ) from None
    return dask_pool(plan, scheduler)


def _begin(
    plan: Plan, auditions: Mapping[str, LoadResult], out: Path | None, messages: Messages
) -> AbstractContextManager[Path]:
    players = plan.roster(auditions)
    require_two(players)
    for player in players:
        if player.reason:
            messages.warn(f"{player.name} is set aside: {player.reason}")
    return new_folder(plan, players, auditions, out)


def _check_unchanged(old: SavedRun, plan: Plan) -> None:
    changes = [
        *resume.changed_conditions(old.manifest, plan),
        *resume.changed_field(old.manifest, plan),
    ]
    if changes:
        flags = [f"--{key.replace('_', '-')}={value}" for key, value in plan.options.items()]
        raise InputError(
            f"{old.folder} cannot be resumed: {'; '.join(changes)}.\n"
            "To start a new run with the games that still hold, use "
            + shlex.join(["--reuse", str(old.folder), *flags])
        )


def _check_still_start(old: SavedRun, workers: pool.WorkerPool) -> None:
    """A player who no longer loads must not hand out free wins for the rest of the run."""
    if old.count < old.manifest.planned_games:
        for name, reason, _ in pool.audition(workers, old.manifest.names).values():
            if reason:
                raise ArenaError(
                    f"{old.folder} cannot be resumed: {name} no longer starts. It {reason}"
                )


def _reuse(old: SavedRun, plan: Plan, current: Recording, messages: Messages) -> None:
    if changes := list(resume.changed_conditions(old.manifest, plan)):
        messages.warn(f"No game of {old.folder} still holds: {'; '.join(changes)}.")
        return
    copied = resume.copy_games(old, current.manifest, current.store, current.logs)
    left = current.manifest.planned_games - copied
    messages.say(f"Copied {counted(copied, 'game')} from {old.folder}; {left:,} to play.")


def _play(workers: pool.WorkerPool, current: Recording, messages: Messages) -> None:
    manifest = current.manifest
    blocks = round_robin.blocks(manifest.names, manifest.games_per_pair, current.store.among)
    with messages.progress(current.store.count(), manifest.planned_games) as advance:
        for played in pool.play(workers, blocks):
            advance(current.add(played.records, played.notes))


def _advice(settings: Settings, folder: Path, scheduler: str | None) -> str:
    if not settings.file:
        return f"To go on, call arena.run again with resume={folders.display_path(folder)!r}."
    command = ["arena", "run", str(settings.file), "--resume", folders.display_path(folder)]
    return (
        f"To go on, run: {shlex.join(command + (['--scheduler', scheduler] if scheduler else []))}"
    )
