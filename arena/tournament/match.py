"""The plan for a match between players named on the command line."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from arena.plugins.entrants import Entrant
from arena.plugins.field import resolve
from arena.report.progress import Messages
from arena.tournament import isolation
from arena.tournament.plan import Plan, make_plan
from arena.tournament.settings import Tournament, checked_options, parse_player, read_settings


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

    Of `config`, it takes the game, the rules, the limits and the isolation. It must not take
    the seed, or a practice match would show the tournament's deals.
    """
    settings = replace(read_settings(config or {}), name=kind, home=Path.cwd(), seed=None)
    settings = replace(settings, **checked_options(**options))
    entrants: list[Entrant] = []
    for player in players:
        entrant = resolve(parse_player(player), settings.home)
        if entrants and entrant.name == entrants[0].name:
            entrant = replace(entrant, name=f"{entrant.name} (2)")
        entrants.append(entrant)
    settings = replace(settings, entries=tuple(entrant.entry for entrant in entrants))
    level = isolation.choose(settings.isolation, messages.warn)
    return make_plan(settings, entrants, messages, level=level, runs=[out])
