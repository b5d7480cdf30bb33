"""From a tournament file's keys to its `Format`."""

import os
from collections.abc import Sequence
from dataclasses import replace
from math import factorial
from pathlib import Path

from arena.config.settings import Settings
from arena.errors import InputError, error_prefix
from arena.formats import TOURNAMENT_FORMATS
from arena.formats.base import Format, Warn
from arena.formats.blocks import shuffled
from arena.players.player import Player
from arena.results.summary import Summary
from arena.storage.folders import display_path
from arena.storage.saved_run import SavedRun


def open_seeding(settings: Settings) -> SavedRun | None:
    if not (path := settings.format_options.get("seeding")):
        return None
    with error_prefix("[tournament] seeding"):
        run = SavedRun(Path(display_path(settings.home / os.path.expanduser(path))))  # noqa: PTH111
        run.require_whole_run("seeded from")
        if not run.is_complete:
            raise InputError(f"{run.folder} is incomplete. Finish it first, with --resume.")
    return run


def chosen_format(
    settings: Settings,
    players: Sequence[Player],
    seeding: SavedRun | None,
    seats: int,
    rank_by: str,
    seed: str,
) -> Format:
    """Offer the format all that a file can say. It takes what it uses."""
    kind = TOURNAMENT_FORMATS[settings.format]
    in_file_order = _in_file_order(players, seed)
    data = {
        **settings.format_options,
        "baselines": [player.name for player in players if player.spec.baseline],
        "seeds": _seeds(seeding, in_file_order) if seeding else in_file_order,
    }
    games_per_pair = settings.games_per_pair or kind.default_games_per_pair
    return kind.from_json(data, games_per_pair=games_per_pair, seats=seats, rank_by=rank_by)


def with_fair_partners(kind: Format, may_change: bool, warn: Warn) -> Format:
    """Partners change every few rounds, and only all seat orders together pair everyone alike."""
    games, cycle = kind.games_per_pair, factorial(kind.seats)
    if kind.seats < 4 or games % cycle == 0:
        return kind
    if may_change and games > cycle:
        return replace(kind, games_per_pair=games - games % cycle)
    warn(
        f"With games_per_pair = {games}, the players do not get each partner equally often. "
        f"With {games - games % cycle + cycle}, they would."
    )
    return kind


def _in_file_order(players: Sequence[Player], seed: str) -> list[str]:
    """Submissions have no order, and the alphabet would be unfair, so they draw lots."""
    drawn = shuffled((player.name for player in players if player.spec.submissions), seed)
    lots = {name: lot for lot, name in enumerate(drawn)}
    return [p.name for p in sorted(players, key=lambda p: (p.entry_number, lots.get(p.name, 0)))]


def _seeds(seeding: SavedRun, entered: Sequence[str]) -> list[str]:
    """Return the entered players in the order of the standings, then those who did not start."""
    ranked = Summary(seeding).standings["player"].tolist()
    excluded = [player.name for player in seeding.spec.players if player.exclusion]
    return [name for name in [*ranked, *excluded] if name in entered]
