"""Preparing a match between players who are named on the command line, or given in Python."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.config.settings import Settings, Tournament, checked_options, parse_player, read_settings
from arena.formats.round_robin import RoundRobin
from arena.game import Game
from arena.players import files, installed, programs
from arena.players.naming import distinct_names
from arena.players.player import Player, PlayerSpec
from arena.players.resolve import resolve
from arena.plugins.games import find_game
from arena.runner.listener import Listener
from arena.runner.prepare import hidden_paths, prepare_run
from arena.storage.folders import relative_path
from arena.storage.run_spec import RunSpec
from arena.storage.saved_run import SavedRun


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

    A player is a PLAYER's text, a class, an instance, or one that `previous` has stored.
    Of `config`, it takes the game, the rules, the limits, the openings, the isolation and the
    players' `files`. It must not take the seed, or a practice match would show the tournament's
    deals.
    """
    game_name = options.pop("game", None)
    tournament = config if isinstance(config, Settings) else read_settings(config or {}, game_name)
    settings = replace(tournament, name=name, home=Path.cwd(), seed=None)
    settings = replace(settings, format=RoundRobin.name, format_options={}, anchor=None)
    settings = replace(settings, games_per_pair=None)
    settings = replace(settings, **checked_options(**options))
    game, hidden = find_game(settings.game, settings.rules), hidden_paths(settings, out)
    entered = [_entered(player, tournament, game, hidden, previous) for player in players]
    field = with_distinct_names([*entered, *entered[-1:] * (len(game.seats) - len(entered))])
    return prepare_run(
        settings, {}, listener, players=field, out=out, previous=previous, on_cluster=on_cluster
    )


def with_distinct_names(players: Sequence[Player]) -> list[Player]:
    names = distinct_names(player.name for player in players)
    return [replace(player, name=name) for player, name in zip(players, names, strict=True)]


def _entered(
    given: object, tournament: Settings, game: Game, hidden: list[Path], previous: SavedRun | None
) -> Player:
    if isinstance(given, str | os.PathLike):
        return resolve(_with_files(parse_player(given), tournament), Path.cwd(), hidden=hidden)
    if isinstance(given, Player) and previous:
        return resolve(replace(given.spec, name=given.name), previous.home, hidden=hidden)
    from arena.players.in_memory import from_object  # Commands need no cloudpickle.

    return from_object(given, Path.cwd(), installed.observer_modules(game))


def _with_files(spec: PlayerSpec, tournament: Settings) -> PlayerSpec:
    """Let a player read what the tournament file lets the same code read."""

    def code(spec: PlayerSpec, home: Path) -> object:
        if command := spec.command or programs.command_of(spec.strategy, home):
            return [(home / w).resolve() if os.path.lexists(home / w) else w for w in command]
        if spec.strategy and (folder := programs.folder_of(spec.strategy, home)):
            return folder
        path, _ = files.split(spec.strategy) or (spec.package, "")
        return (home / path).resolve() if path else spec.strategy

    same = [
        e for e in tournament.players or () if code(e, tournament.home) == code(spec, Path.cwd())
    ]
    listed = (tournament.home / os.path.expanduser(p) for other in same for p in other.files)  # noqa: PTH111
    paths = (relative_path(path, Path.cwd()) for path in listed)
    return replace(spec, files=tuple(dict.fromkeys(paths)))
