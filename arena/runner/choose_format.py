"""From a tournament file's keys to its `Format`."""

from collections.abc import Sequence
from dataclasses import replace
from math import factorial, inf
from pathlib import Path

from arena.errors import InputError, error_prefix
from arena.players.player import Player
from arena.players.spec_paths import path_of
from arena.results.storage.folders import display_path
from arena.results.storage.saved_run import SavedRun
from arena.results.summary import Summary
from arena.tournament.config.settings import Settings
from arena.tournament.formats import TOURNAMENT_FORMATS
from arena.tournament.formats.base import Format, Warn
from arena.tournament.formats.lots import Lots


def open_seeding(settings: Settings) -> SavedRun | None:
    if not (path := settings.format_options.get("seeding")):
        return None
    with error_prefix("[tournament] seeding"):
        run = SavedRun(Path(display_path(path_of(settings.home, path))))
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
    drawn = Lots(seed).shuffled(player.name for player in players)
    data = {
        **settings.format_options,
        "baselines": [player.name for player in players if player.spec.baseline],
        "seeds": _by_standings(drawn, seeding) if seeding else _in_file_order(drawn, players),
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


def _in_file_order(drawn: Sequence[str], players: Sequence[Player]) -> list[str]:
    """Those whom one table enters have no order, and keep the one that they have drawn."""
    tables = {player.name: player.spec.number for player in players}
    return sorted(drawn, key=tables.__getitem__)


def _by_standings(drawn: Sequence[str], seeding: SavedRun) -> list[str]:
    """Those who share a place keep the order that they have drawn. Those with none come last."""
    places = dict.fromkeys((player.name for player in seeding.spec.players), inf)
    standings = Summary(seeding).standings
    places |= zip(standings["player"], standings["place"].fillna(len(places)), strict=True)
    return sorted((name for name in drawn if name in places), key=places.__getitem__)
