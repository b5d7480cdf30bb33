"""Preparing a match between players who are named on the command line."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.config.settings import Settings, Tournament, checked_options, parse_player, read_settings
from arena.formats.round_robin import RoundRobin
from arena.players import files, programs
from arena.players.naming import distinct_names
from arena.players.player import Player, PlayerSpec
from arena.players.resolve import resolve
from arena.plugins.games import find_game
from arena.runner.listener import Listener
from arena.runner.prepare import hidden_paths, prepare_run
from arena.storage.folders import relative_path
from arena.storage.run_spec import RunSpec

RANDOM = "frog-arena/random"
"""The built-in that plays any game, whatever else is installed under its name."""


def prepare_match(
    name: str,
    players: tuple[str, str],
    config: Tournament | None,
    listener: Listener,
    out: Path | None = None,
    /,
    **options: Any,
) -> RunSpec:
    """Return a spec with the first player, and then the second once for each other seat.

    Of `config`, it takes the game, the rules, the limits, the isolation and the players'
    `files`. It must not take the seed, or a practice match would show the tournament's deals.
    """
    tournament = read_settings(config or {}, options.pop("game", None))
    settings = replace(tournament, name=name, home=Path.cwd(), seed=None)
    settings = replace(settings, format=RoundRobin.name, format_options={}, anchor=None)
    settings = replace(settings, **checked_options(**options))
    hidden = hidden_paths(settings, out)
    first, second = (
        resolve(_with_files(parse_player(player), tournament), settings.home, hidden=hidden)
        for player in players
    )
    seats = len(find_game(settings.game, settings.rules).seats)
    return prepare_run(settings, {}, listener, players=seat_against(first, second, seats), out=out)


def seat_against(player: Player, opponent: Player, seats: int) -> list[Player]:
    """Return the player, and the opponent under a name of its own for each other seat."""
    names = distinct_names([player.name, *[opponent.name] * (seats - 1)])
    return [player, *(replace(opponent, name=name) for name in names[1:])]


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
