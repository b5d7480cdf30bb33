"""Starting or resuming a duel."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from arena.errors import InputError
from arena.results.storage import folders, store
from arena.results.storage.run_spec import RunSpec
from arena.results.storage.saved_run import SavedRun
from arena.results.summary import Summary
from arena.runner.listener import Listener
from arena.runner.match import prepare_match
from arena.runner.paired_games import require_whole_pairs
from arena.runner.resume import changes
from arena.runner.run import play_run
from arena.text import command_line, counted
from arena.tournament.config.settings import Settings, Tournament, checked_games
from arena.tournament.formats.duel import DuelFormat
from arena.tournament.statistics.sequential import sprt

_DEFAULT_MAX_GAMES = 20_000
_GAMES_WITH_NO_TEST = 200


def run_duel(
    players: Sequence[object],
    listener: Listener,
    *,
    bounds: Mapping[str, Any],
    max_games: int | None,
    config: Tournament | None,
    out: folders.Folder,
    resume: folders.Folder,
    scheduler: str | None,
    **options: Any,
) -> Summary:
    """The options are those of `arena duel`. What a resumed duel is not given stays as it was."""
    if resume and out:
        raise InputError("--resume goes on with a duel in its own folder, so it takes no --out.")
    if len(players) != 2 and (players or not resume):
        raise InputError("A duel takes two players. Only with --resume can both be left out.")
    old = SavedRun(Path(resume)) if resume else None
    folder = folders.unused(out)
    with folders.locked(old.folder) if old else nullcontext():
        duel = _format_of(old) if old else DuelFormat(_DEFAULT_MAX_GAMES, ("", ""))
        limit = duel.games_per_pair if max_games is None else checked_games("max_games", max_games)
        duel = replace(duel, games_per_pair=limit, **bounds)
        sprt(0, 0, 0, duel.elo0, duel.elo1, duel.alpha, duel.beta)  # Checks the bounds.
        settings: Tournament | Settings | None = config
        if old:
            players = players or _stored_players(old)
            game = options.get("game")
            if config is None and (
                old.spec.conditions.is_own_game or game in (None, old.spec.conditions.game)
            ):
                settings = _stored_settings(old.with_game(game))
        spec = prepare_match(
            "duel",
            players,
            settings,
            listener,
            old.folder if old else folder,
            previous=old,
            on_cluster=bool(scheduler),
            games_per_pair=limit + limit % 2,  # An odd limit is refused below, by its own name.
            **options,
        )
        require_whole_pairs(spec.conditions, "--max-games", limit)
        if not (spec.is_competitive or old or max_games):
            duel = replace(duel, games_per_pair=_GAMES_WITH_NO_TEST)
        spec = as_duel(spec, duel)
        resumed = _with_new_limit(old, spec) if old else None
        if resumed and resumed.is_complete:
            listener.inform(
                "The duel is decided, only repeats, or is at its --max-games, so no more is played."
            )
        advice = partial(how_to_resume, spec, scheduler=scheduler)
        return play_run(
            spec, listener, advice=advice, out=folder, resume=resumed, scheduler=scheduler
        )


def as_duel(spec: RunSpec, duel: DuelFormat) -> RunSpec:
    """Return the spec of a duel between the first two players."""
    names = spec.players[0].name, spec.players[1].name
    duel = replace(
        duel,
        players=names,
        seats=len(spec.seats),
        rank_by=spec.rank_by,
        paired=spec.conditions.paired,
        zero_sum=spec.zero_sum,
        has_old_rules=False,
    )
    return replace(spec, format=duel)


def how_to_resume(
    spec: RunSpec, folder: Path, max_games: int | None = None, scheduler: str | None = None
) -> str:
    run = folders.display_path(folder)
    if not all(player.origin for player in spec.players):
        limit = f", max_games={max_games}" if max_games else ""
        return f"To play on, call arena.duel with the same players and resume={run!r}{limit}."
    command = ["arena", "duel", "--resume", run]
    command += ["--max-games", str(max_games)] if max_games else []
    command += ["--scheduler", scheduler] if scheduler else []
    return f"To play on, run: {command_line(command)}"


def _format_of(run: SavedRun) -> DuelFormat:
    if not isinstance(run.spec.format, DuelFormat):
        raise InputError(f"{run.folder} is no duel. A tournament is resumed by arena run.")
    run.verify()
    return run.spec.format


def _stored_players(run: SavedRun) -> Sequence[object]:
    for player in run.spec.players:
        if not player.origin:
            raise InputError(
                f"{player.name} was a class in memory, which {run.folder} does not keep. Give both "
                "players to arena.duel again."
            )
    return run.spec.players


def _stored_settings(run: SavedRun) -> Settings:
    conditions = run.conditions
    return Settings(
        run.spec.name,
        run.home,
        game=conditions.game,
        game_code=conditions.game_code,
        rules=run.game.rules,
        limits=conditions.limits,
        isolation=conditions.isolation,
        rank_by=run.spec.rank_by,
        openings=conditions.openings,
        paired=conditions.paired or None,
        players=tuple(player.spec for player in run.spec.players),
    )


def _with_new_limit(old: SavedRun, new: RunSpec) -> SavedRun:
    """Refuse any other change, which would bias the test, and store the new `max_games`."""
    limit = new.format.games_per_pair
    assert isinstance(old.spec.format, DuelFormat)
    duel = replace(old.spec.format, games_per_pair=limit, zero_sum=new.zero_sum)
    spec = replace(old.spec, format=duel)
    if found := changes(spec, new):
        raise InputError(f"{old.folder} cannot be resumed: {'; '.join(found)}. Start a new duel.")
    if limit < old.count:
        played = counted(old.count, "game")
        raise InputError(f"--max-games {limit} is less than the {played} in {old.folder}.")
    if new.format != old.spec.format:  # A duel in an earlier store goes on by the present test.
        with store.writing(old.folder) as writer:
            writer.set_spec(replace(spec, format=new.format, zero_sum=new.zero_sum))
    return SavedRun(old.folder)
