"""From settings to a `RunSpec`."""

import hashlib
import platform
import secrets
import unicodedata
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from math import factorial, inf
from pathlib import Path
from typing import Any

import arena
from arena.errors import InputError, Mistakes, TooFewPlayers, error_prefix
from arena.players.files.hand_in import HandIn
from arena.players.game_code import game_hash
from arena.players.in_process_imports import check_one_process
from arena.players.player import MAX_PLAYERS, Player, runnable
from arena.players.resolve import resolve_all
from arena.players.spec_paths import path_of
from arena.referee.conditions import SHORT_SEED, Conditions
from arena.referee.plugins import hooks
from arena.referee.plugins.games import DEFAULT_GAME, game_errors, game_of
from arena.referee.values import to_json
from arena.results.storage.folders import display_path
from arena.results.storage.run_spec import Revision, RunSpec
from arena.results.storage.saved_run import SavedRun
from arena.results.summary import Summary
from arena.runner.game_trial.processes import require_sound
from arena.runner.isolation import (
    check_game_hides_players,
    check_reachable,
    check_secrets,
    chosen_isolation,
    intake_for,
    secret_paths,
)
from arena.runner.listener import Listener
from arena.runner.paired_games import require_whole_pairs, with_pairs
from arena.sandbox.cgroup import usable_cores
from arena.text import number_word, suggest
from arena.tournament.config.roster import roster_of
from arena.tournament.config.settings import MAX_GAMES, Settings
from arena.tournament.formats import TOURNAMENT_FORMATS
from arena.tournament.formats.base import Format, Warn
from arena.tournament.formats.lots import Lots


def prepare_run(
    settings: Settings,
    options: Mapping[str, Any],
    listener: Listener,
    *,
    players: Sequence[Player] | None = None,
    out: Path | None = None,
    previous: SavedRun | None = None,
    on_cluster: bool = False,
    arriving: Container[Path] = (),
    uploads: Sequence[HandIn] | None = None,
    mistakes: Mistakes | None = None,
) -> RunSpec:
    """Resolve and install the players, unless given, and check the run's size and isolation.

    `options` override the settings. A `previous` run passes on its seed, phase and revisions.
    Submissions that are still `arriving` play as they did in it. A server gives its teams'
    `uploads`. Given `mistakes`, a player who cannot be resolved is noted there and left out.
    """
    settings = replace(settings, **options)
    roster, code = roster_of(settings), settings.game_code
    if code:
        with listener.status("Trying the game"):
            require_sound(code, settings.rules)
    level = chosen_isolation(settings, listener, on_cluster, players is None)
    with error_prefix(settings.place):
        seeding = _open_seeding(settings)
    runs = [run.folder for run in (previous, seeding) if run]
    if players is None:
        with error_prefix(settings.place), listener.status("Preparing the players"):
            intake = intake_for(settings, level, listener, out, runs)
            earlier_players = previous.spec.players if previous else ()
            intake = replace(intake, earlier=earlier_players, arriving=arriving, uploads=uploads)
            players = resolve_all(settings.players, settings.home, intake, mistakes)
            if mistakes:
                mistakes.found = [f"{settings.place}: {each}" for each in mistakes.found]
    game = game_of(settings)
    with game_errors(settings.game, game):
        to_json(settings.rules)  # They must be storable.
    _warn_of_like_names(players, listener)
    rank_by = settings.rank_by or game.rank_by
    seed = settings.seed or (previous.spec.conditions.seed if previous else secrets.token_hex(16))
    conditions = Conditions(
        settings.game, settings.rules, settings.limits, level, seed, game_code=code
    )
    with error_prefix(settings.place):
        conditions = with_pairs(conditions, settings, game)
        _check_players(players, len(game.seats), settings.game)
        _check_anchor(settings.anchor, players)
        run_format = chosen_format(settings, players, seeding, len(game.seats), rank_by, seed)
        if game.teams:
            is_set = settings.games_per_pair or (previous and previous.spec.format.has_old_rules)
            run_format = _with_fair_partners(run_format, not is_set, listener.warn)
        require_whole_pairs(conditions, "games_per_pair", run_format.games_per_pair)
        games = _checked_games(players, run_format)
        if level == "sandbox":
            check_secrets(players, game, code, secret_paths(settings, out, runs))
            if not on_cluster:
                check_reachable(path for each in runnable(players) for path in each.source.paths)
            if code and settings.has_strangers:
                check_game_hides_players(settings, code.shared, "every strategy")
        elif level == "none":
            check_one_process(runnable(players))

    if len(seed) < SHORT_SEED and any(player.is_strangers for player in players):
        listener.warn(
            "A short seed can be found by trying, and gives away every deal. Leave it out for a"
            " secret one."
        )
    phase = max(
        previous.spec.conditions.phase if previous else 0,
        seeding.spec.conditions.phase + 1 if seeding else 0,
    )
    earlier = previous or seeding
    code_hash = code.hash if code else game_hash(settings.game, game)
    return RunSpec(
        name=settings.name,
        conditions=replace(conditions, phase=phase, game_hash=code_hash, is_own_game=bool(code)),
        players=tuple(players),
        format=run_format,
        seats=tuple(game.seats),
        rank_by=rank_by,
        zero_sum=bool(game.zero_sum),
        anchor=settings.anchor,
        workers=min(settings.workers or usable_cores(), max(games, 1)),
        home=str(settings.home),
        versions=_versions(),
        options=options,
        revisions=_revisions(players, earlier.spec.revisions if earlier else {}),
        pseudonym_key=earlier.spec.pseudonym_key if earlier else secrets.token_hex(16),
        roster=roster,
    )


def _warn_of_like_names(players: Sequence[Player], listener: Listener) -> None:
    first_by_looks: dict[str, str] = {}
    for name in (player.name for player in players):
        visible = "".join(c for c in name if unicodedata.category(c) != "Cf")
        first = first_by_looks.setdefault(" ".join(visible.split()), name)
        if first != name:
            listener.warn(
                f"The names {first!r} and {name!r} differ only in spaces or invisible characters, "
                "so they look the same in the reports."
            )


def _check_players(players: Sequence[Player], seats: int, game: str) -> None:
    entered = len(players)
    if entered < seats:
        example = "deducer" if game == DEFAULT_GAME else "random"
        raise TooFewPlayers(
            f"a tournament needs at least {number_word(seats)} players, one for each seat, and "
            f'this has {entered}. Add [[players]] with, say, strategy = "{example}". One strategy '
            "can be entered under several names."
        )
    if entered > MAX_PLAYERS:
        raise InputError(f"{entered:,} players are more than the limit of {MAX_PLAYERS:,}.")


def _check_anchor(anchor: str | None, players: Sequence[Player]) -> None:
    names = [player.name for player in players]
    if anchor and anchor not in names:
        raise InputError(
            f'[tournament] anchor "{anchor}" is not the name of a player. {suggest(anchor, names)}'
        )


def _checked_games(players: Sequence[Player], run_format: Format) -> int:
    if (games := run_format.max_games([player.name for player in players])) > MAX_GAMES:
        raise InputError(
            f"{games:,} games are more than the limit of {MAX_GAMES:,}. That is for "
            f"{len(players):,} players, {number_word(run_format.seats)} to a game. Enter fewer, or "
            "lower games_per_pair."
        )
    return games


def _revisions(players: Sequence[Player], previous: Mapping[str, Revision]) -> dict[str, Revision]:
    """Give each changed player a new revision. Those who left are kept, since they may return."""
    revisions = dict(previous)
    for player in players:
        identity, number = previous.get(player.name, Revision(player.identity, 0))
        if identity != player.identity:
            # Not a count, or two resubmissions that reuse the same run would share their deals.
            digest = hashlib.sha256(f"{number} {player.identity}".encode()).digest()
            number = int.from_bytes(digest[:6])
        revisions[player.name] = Revision(player.identity, number)
    return revisions


def _versions() -> dict[str, str]:
    versions = {package.name: package.version for package, _ in hooks.installed().values()}
    return {**versions, "frog-arena": arena.__version__, "python": platform.python_version()}


def _open_seeding(settings: Settings) -> SavedRun | None:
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
    """Build the format from all the file's options. It ignores those that it does not use."""
    format_type = TOURNAMENT_FORMATS[settings.format]
    drawn = Lots(seed).shuffled(player.name for player in players)
    data = {
        **settings.format_options,
        "baselines": [player.name for player in players if player.spec.baseline],
        "seeds": _by_standings(drawn, seeding) if seeding else _in_file_order(drawn, players),
    }
    games_per_pair = settings.games_per_pair or format_type.default_games_per_pair
    return format_type.from_json(data, games_per_pair=games_per_pair, seats=seats, rank_by=rank_by)


def _with_fair_partners(run_format: Format, may_change: bool, warn: Warn) -> Format:
    """Everyone has each partner equally often only if all seat orders are played equally."""
    games, cycle = run_format.games_per_pair, factorial(run_format.seats)
    if run_format.seats < 4 or games % cycle == 0:
        return run_format
    if may_change and games > cycle:
        return replace(run_format, games_per_pair=games - games % cycle)
    warn(
        f"With games_per_pair = {games}, the players do not get each partner equally often. "
        f"With {games - games % cycle + cycle}, they would."
    )
    return run_format


def _in_file_order(drawn: Sequence[str], players: Sequence[Player]) -> list[str]:
    """Players from the same `[[players]]` table stay in their `drawn` order."""
    tables = {player.name: player.spec.number for player in players}
    return sorted(drawn, key=tables.__getitem__)


def _by_standings(drawn: Sequence[str], seeding: SavedRun) -> list[str]:
    """Players who share a place stay in their `drawn` order. Those with no place come last."""
    places = dict.fromkeys((player.name for player in seeding.spec.players), inf)
    standings = Summary(seeding).standings
    places |= zip(standings["player"], standings["place"].fillna(len(places)), strict=True)
    return sorted((name for name in drawn if name in places), key=places.__getitem__)
