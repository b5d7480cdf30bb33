"""Starting or resuming the run of a tournament file."""

from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

from arena.errors import InputError
from arena.results.storage import folders
from arena.results.storage.saved_run import SavedRun
from arena.results.summary import Summary
from arena.runner.listener import Listener
from arena.runner.prepare import prepare_run
from arena.runner.resume import check_unchanged, update_roster
from arena.runner.run import play_run
from arena.text import command_line
from arena.tournament.config.roster_matching import match_roster
from arena.tournament.config.settings import Settings, Tournament, checked_options, read_settings


def run_tournament(
    tournament: Tournament,
    listener: Listener,
    *,
    out: folders.Folder,
    resume: folders.Folder,
    reuse: folders.Folder,
    scheduler: str | None,
    workers: int | None,
    seed: int | str | None,
    games_per_pair: int | None,
    isolation: str | None,
) -> Summary:
    """The options are those of `arena run`."""
    if resume and (reuse or out):
        raise InputError(
            "--resume finishes a run in its own folder, so it takes neither --reuse nor --out."
        )
    settings = replace(read_settings(tournament), **checked_options(workers=workers))
    # Unlike the number of workers, these decide the games, so the run keeps them for --resume.
    options = checked_options(seed=seed, games_per_pair=games_per_pair, isolation=isolation)
    previous = resume or reuse
    old = SavedRun(Path(previous)) if previous else None
    folder = folders.unused(out)
    resumed, reused = (old, None) if resume else (None, old)

    with folders.locked(resumed.folder) if resumed else nullcontext():
        if old:
            old.require_whole_run("resumed or reused")
            old.verify()
        if resumed:
            options = {**resumed.spec.options, **options}
            # The game's own ranking may have changed since the run began.
            settings = replace(settings, rank_by=settings.rank_by or resumed.spec.rank_by)
        spec = prepare_run(
            settings, options, listener, out=folder, previous=old, on_cluster=bool(scheduler)
        )
        if resumed:
            check_unchanged(resumed, spec)
            update_roster(resumed, spec)
        for warning in match_roster(spec.roster, spec.players).warnings:
            listener.warn(warning)
        return play_run(
            spec,
            listener,
            advice=partial(_how_to_resume, settings, scheduler),
            out=folder,
            resume=resumed,
            reuse=reused,
            scheduler=scheduler,
            place=settings.place,
        )


def _how_to_resume(settings: Settings, scheduler: str | None, folder: Path) -> str:
    if not settings.file:
        return f"To resume, call arena.run again with resume={folders.display_path(folder)!r}."
    file, run = folders.as_argument(settings.file), folders.display_path(folder)
    command = ["arena", "run", file, "--resume", run]
    command += ["--scheduler", scheduler] if scheduler else []
    return f"To resume, run: {command_line(command)}"
