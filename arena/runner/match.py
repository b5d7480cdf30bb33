"""Preparing a match between two players named on the command line."""

import os
from dataclasses import replace
from pathlib import Path

from arena.config.settings import Settings, Tournament, checked_options, parse_player, read_settings
from arena.players import files
from arena.players.player import PlayerSpec
from arena.players.resolve import resolve
from arena.runner.listener import Listener
from arena.runner.prepare import prepare_run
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
    **options: object,
) -> RunSpec:
    """Return a spec with the players in the order given.

    Of `config`, it takes the game, the rules, the limits, the isolation and the players'
    `files`. It must not take the seed, or a practice match would show the tournament's deals.
    """
    tournament = read_settings(config or {})
    settings = replace(tournament, name=name, home=Path.cwd(), seed=None)
    settings = replace(settings, **checked_options(**options))
    first, second = (
        resolve(_with_files(parse_player(player), tournament), settings.home) for player in players
    )
    if second.name == first.name:
        second = replace(second, name=f"{second.name} (2)")
    return prepare_run(settings, {}, listener, players=[first, second], out=out)


def _with_files(spec: PlayerSpec, tournament: Settings) -> PlayerSpec:
    """Let a player read what the tournament file lets the same code read."""

    def code(spec: PlayerSpec, home: Path) -> object:
        path, _ = files.split(spec.strategy) or (spec.package, "")
        return (home / path).resolve() if path else spec.strategy

    same = [
        e for e in tournament.players or () if code(e, tournament.home) == code(spec, Path.cwd())
    ]
    listed = (tournament.home / os.path.expanduser(p) for other in same for p in other.files)  # noqa: PTH111
    paths = (relative_path(path, Path.cwd()) for path in listed)
    return replace(spec, files=tuple(dict.fromkeys(paths)))
