"""Preparing a match between players who are named on the command line, or given in Python."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.game import Game
from arena.players import installed
from arena.players.files.hand_in import HandIn
from arena.players.naming import distinct_names, safe_name
from arena.players.pipeline import Intake, enter
from arena.players.player import Player, PlayerSpec
from arena.players.resolve import resolve
from arena.players.spec_paths import code_paths, path_of
from arena.referee.plugins.games import game_of
from arena.results.storage.folders import relative_path
from arena.results.storage.run_spec import RunSpec
from arena.results.storage.saved_run import SavedRun
from arena.runner.isolation import chosen_isolation, intake_for
from arena.runner.listener import Listener
from arena.runner.prepare import prepare_run
from arena.tournament.config.settings import (
    Settings,
    Tournament,
    checked_options,
    parse_player,
    read_settings,
)
from arena.tournament.formats.round_robin import RoundRobin


def prepare_match(
    name: str,
    players: Sequence[object],
    config: Tournament | Settings | None,
    listener: Listener,
    out: Path | None = None,
    /,
    *,
    previous: SavedRun | None = None,
    on_cluster: bool = False,
    **options: Any,
) -> RunSpec:
    """Return a spec with these players in this order. The last one fills any seats that are left.

    A player is a PLAYER's text, a class, an instance, a team's upload, or one that `previous` has
    stored.

    Of `config`, it takes the game, the rules, the limits, the openings, the isolation and the
    players' `files`, `main`, `adapter`, `protocol` and network. It must not take the seed, or a
    practice match would show the tournament's deals.
    """
    game_name = options.pop("game", None)
    tournament = config if isinstance(config, Settings) else read_settings(config or {}, game_name)
    settings = replace(tournament, name=name, home=Path.cwd(), seed=None)
    settings = replace(settings, format=RoundRobin.name, format_options={}, anchor=None)
    settings = replace(settings, games_per_pair=None)
    settings = replace(settings, **checked_options(**options))
    level = chosen_isolation(settings, listener, on_cluster)
    settings, game = replace(settings, isolation=level), game_of(settings)
    intake = intake_for(settings, level, listener, out, [previous.folder] if previous else [])
    entered = [_entered(player, tournament, game, intake, previous) for player in players]
    empty_seats = len(game.seats) - len(entered)
    field = with_distinct_names(entered + entered[-1:] * empty_seats)
    settings = replace(settings, roster=None)
    return prepare_run(
        settings, {}, listener, players=field, out=out, previous=previous, on_cluster=on_cluster
    )


def with_distinct_names(players: Sequence[Player]) -> list[Player]:
    names = distinct_names(player.name for player in players)
    return [replace(player, name=name) for player, name in zip(players, names, strict=True)]


def _entered(
    given: object, tournament: Settings, game: Game, intake: Intake, previous: SavedRun | None
) -> Player:
    if isinstance(given, str | os.PathLike):
        return resolve(_as_entered(parse_player(given), tournament), Path.cwd(), intake)
    if isinstance(given, HandIn):
        player = enter(tournament.upload_tables[0], tournament.home, given, intake)
        return replace(player, name=safe_name(player.name))
    if isinstance(given, Player) and previous:
        return resolve(replace(given.spec, name=given.name), previous.home, intake)
    from arena.players.in_memory import from_object  # Commands need no cloudpickle.

    return from_object(given, Path.cwd(), installed.observer_modules(game))


def _as_entered(spec: PlayerSpec, tournament: Settings) -> PlayerSpec:
    """Give a player what the tournament file gives the same code.

    Other code of the user's own is tried as if it were among the file's `submissions`.
    """

    def code(spec: PlayerSpec, home: Path) -> object:
        return set(code_paths(spec, home)) or spec.code

    here, tables = Path.cwd(), tournament.players or ()
    same = [table for table in tables if code(table, tournament.home) == code(spec, here)]
    if not same and (path := next(code_paths(spec, here), None)):
        classes = [table for table in tables if table.submissions]
        home = tournament.home
        around = [t for t in classes if any(map(path.is_relative_to, code_paths(t, home)))]
        same = (around or classes)[:1]

    def from_here(path: str) -> str:
        return relative_path(path_of(tournament.home, path), here)

    # A student may have the tournament file without all of the files that it lists.
    paths = [path for table in same for path in table.files]
    paths += tournament.kit.files if any(code_paths(spec, here)) else ()
    listed = dict.fromkeys(filter(os.path.exists, map(from_here, paths)))
    main, adapter = next(((table.main, table.adapter) for table in same), ("", ""))
    return replace(
        spec,
        files=tuple(listed),
        main=main,
        adapter=adapter and from_here(adapter),
        protocol=same[0].protocol if same else "",
        network=any(table.network for table in same),
        env=tuple(dict.fromkeys(name for table in same for name in table.env)),
        wait_seconds=max((table.wait_seconds for table in same), default=spec.wait_seconds),
    )
