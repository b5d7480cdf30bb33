"""Comparing a run with an earlier one, and refusing to resume what has changed."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from math import inf
from typing import Any

from arena.errors import ArenaError, InputError
from arena.players.files.snapshot import json_hash
from arena.referee.conditions import Book, Conditions
from arena.referee.plugins.games import offered_game, providers
from arena.referee.values import to_json
from arena.results.storage import store
from arena.results.storage.folders import as_argument
from arena.results.storage.run_spec import RunSpec
from arena.results.storage.saved_run import SavedRun
from arena.runner import dispatch
from arena.runner.workers.pool import WorkerPool
from arena.text import command_line, counted, one_line


def check_unchanged(old: SavedRun, new: RunSpec) -> None:
    """Refuse to resume what has become another tournament."""
    if old.spec.kind:
        raise InputError(
            f"{old.folder} cannot be resumed: it is not the folder of a tournament or a duel."
        )
    if found := changes(old.spec, new):
        flags = [f"--{key.replace('_', '-')}={value}" for key, value in new.options.items()]
        raise InputError(
            f"{old.folder} cannot be resumed: {'; '.join(found)}.\n"
            "To start a new run with the games that are still valid, use "
            + command_line(["--reuse", as_argument(old.folder), *flags])
        )


def update_roster(old: SavedRun, new: RunSpec) -> None:
    """A roster decides no game, so a resumed run takes the one that there is now."""
    if old.spec.roster != new.roster:
        with store.writing(old.folder) as writer:
            writer.set_spec(replace(old.spec, roster=new.roster))


def changes(old: RunSpec, new: RunSpec) -> list[str]:
    return [*changed_conditions(old, new), *changed_schedule(old, new), *_changed_players(old, new)]


def check_players_start(old: SavedRun, workers: WorkerPool) -> None:
    """A player who no longer loads must not hand out free wins for the rest of the run."""
    if not old.is_complete:
        for name, exclusion, _ in dispatch.load_check(workers, old.spec.names).values():
            if exclusion:
                raise ArenaError(
                    f"{old.folder} cannot be resumed. {name} no longer starts: {exclusion.message}"
                )


def changed_conditions(old: RunSpec, new: RunSpec) -> Iterator[str]:
    """Name the changes after which no game is valid."""
    if old.conditions.seed != new.conditions.seed:
        yield "the seed has changed"  # It may be a secret.
    if old.conditions.phase != new.conditions.phase:
        yield "a run gets new deals when it is seeded from another"
    # An earlier store has no hash, so there a plugin's version is all that can be compared.
    is_same_game = old.conditions.game == new.conditions.game
    if is_same_game and old.conditions.game_hash not in ("", new.conditions.game_hash):
        yield "the game's code has changed"
    package = dict(providers()).get(new.conditions.game)
    if package and package.name != "frog-arena":
        was = old.versions.get(package.name, package.version)
        if was != package.version:
            yield f"the game's package {package.name} changed from {was} to {package.version}"
    before = old.conditions
    if is_same_game:  # A rule that is new since then had its default.
        defaults = offered_game(before.game, new.conditions.game_code).rules
        before = replace(before, rules={**defaults, **before.rules})
    yield from _changed_keys(_conditions_by_key(before), _conditions_by_key(new.conditions))


def _conditions_by_key(conditions: Conditions) -> dict[str, Any]:
    """Return all but the seed, under the keys of a tournament file and as a store keeps them."""
    named: dict[str, Any] = {"game": conditions.game, "isolation": conditions.isolation}
    named |= {"openings": _shown(conditions.openings), "paired": to_json(conditions.paired)}
    limits = {k: "not set" if v in (None, inf) else v for k, v in asdict(conditions.limits).items()}
    return {**named, **limits, **json.loads(to_json(conditions.rules))}


def _shown(openings: int | Book) -> int | str:
    if isinstance(openings, int):
        return openings
    return f"a book of {counted(len(openings), 'line')} ({json_hash(openings)[:8]})"


def _changed_keys(before: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[str]:
    for key in before:
        if key in now and before[key] != now[key] and repr(before[key]) != repr(now[key]):  # NaN
            yield f"{key} changed from {one_line(str(before[key]))} to {one_line(str(now[key]))}"


def changed_schedule(old: RunSpec, new: RunSpec) -> Iterator[str]:
    """Name the changes that make it another tournament, though some games may still be valid."""
    players = list(_changed_players(old, new))
    before, now = (
        {"format": spec.format.name, "games_per_pair": spec.format.games_per_pair}
        for spec in (old, new)
    )
    if before == now and not players:  # The format's own settings depend on these.
        before = old.format.to_json()
        now = new.format.for_field(old.names, len(old.players), warn=lambda _: None).to_json()
    now.pop("paired", None)  # It is among the conditions.
    if old.format.has_old_rules:  # Its ties went by name, and it keeps the seeds that it has.
        now.pop("seeds", None)
    yield from _changed_keys(before, now)
    was, is_now = ({"rank_by": s.rank_by, "anchor": s.anchor or "not set"} for s in (old, new))
    yield from _changed_keys(was, is_now)


def _changed_players(old: RunSpec, new: RunSpec) -> Iterator[str]:
    before, now = ({player.name: player for player in spec.players} for spec in (old, new))
    for name in sorted(before.keys() | now.keys()):
        if name not in now:
            yield f'"{name}" has withdrawn'
        elif name not in before:
            # The revisions also have those who were omitted for playing another game. A built-in
            # that an upgrade has added takes no part either.
            was_left_out = name in old.revisions or now[name].package == "frog-arena"
            if not (now[name].spec.is_default and was_left_out):
                yield f'"{name}" is new'
        elif before[name].code_hash and (exclusion := now[name].exclusion):
            yield f'"{name}" is now excluded, because {exclusion.message}'
        elif now[name].code_hash and not before[name].code_hash:
            yield f'"{name}" could not be installed then, and now can'
        elif before[name].code_hash != now[name].code_hash:
            yield f'the code or files of "{name}" have changed'
        elif before[name].identity != now[name].identity:
            is_params = before[name].spec.params != now[name].spec.params
            yield f'the {"params" if is_params else "keys network or env"} of "{name}" have changed'
