"""The plan for a match between players named on the command line."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from arena.config.settings import (
    Settings,
    Tournament,
    checked_options,
    parse_player,
    read_settings,
)
from arena.players import files
from arena.players.player import Entrant, PlayerSpec
from arena.players.resolve import resolve
from arena.report.progress import Messages
from arena.runner import isolation
from arena.runner.prepare import Plan, make_plan


def plan_match(
    kind: str,
    players: Sequence[str],
    config: Tournament | None,
    messages: Messages,
    out: Path | None = None,
    /,
    **options: object,
) -> Plan:
    """Plan a match, with the entrants in the order given.

    Of `config`, it takes the game, the rules, the limits, the isolation and the players'
    `files`. It must not take the seed, or a practice match would show the tournament's deals.
    """
    tournament = read_settings(config or {})
    settings = replace(tournament, name=kind, home=Path.cwd(), seed=None)
    settings = replace(settings, **checked_options(**options))
    entrants: list[Entrant] = []
    for player in players:
        entrant = resolve(_with_files(parse_player(player), tournament), settings.home)
        if entrants and entrant.name == entrants[0].name:
            entrant = replace(entrant, name=f"{entrant.name} (2)")
        entrants.append(entrant)
    settings = replace(settings, entries=tuple(entrant.entry for entrant in entrants))
    level = isolation.choose(settings.isolation, messages.warn)
    return make_plan(settings, entrants, messages, level=level, runs=[out])


def _with_files(entry: PlayerSpec, tournament: Settings) -> PlayerSpec:
    """Let a player read what the tournament file lets the same code read."""

    def code(entry: PlayerSpec, home: Path) -> object:
        path, _ = files.split(entry.strategy) or (entry.package, "")
        return (home / path).resolve() if path else entry.strategy

    same = [
        e for e in tournament.entries or () if code(e, tournament.home) == code(entry, Path.cwd())
    ]
    paths = (os.path.relpath(tournament.home / path) for other in same for path in other.files)
    return replace(entry, files=tuple(dict.fromkeys(paths)))
