"""Comparing a run with an earlier one, for `--resume` and `--reuse`."""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from itertools import islice
from typing import Any

from arena.errors import ArenaError, InputError
from arena.plugins.games import providers
from arena.referee.conditions import Conditions
from arena.runner import dispatch, interrupts
from arena.runner.listener import Listener
from arena.runner.recording import Recorder
from arena.storage.logs import LogEntry
from arena.storage.run_spec import RunSpec
from arena.storage.saved_run import SavedRun
from arena.text import counted
from arena.workers.pool import WorkerPool

_BATCH = 500


def check_unchanged(old: SavedRun, new: RunSpec) -> None:
    """Refuse to resume what has become another tournament."""
    if changes := [*_changed_conditions(old.spec, new), *_changed_schedule(old.spec, new)]:
        flags = [f"--{key.replace('_', '-')}={value}" for key, value in new.options.items()]
        raise InputError(
            f"{old.folder} cannot be resumed: {'; '.join(changes)}.\n"
            "To start a new run with the games that are still valid, use "
            + shlex.join(["--reuse", str(old.folder), *flags])
        )


def check_players_start(old: SavedRun, workers: WorkerPool) -> None:
    """A player who no longer loads must not hand out free wins for the rest of the run."""
    if not old.is_complete:
        for name, exclusion, _ in dispatch.load_check(workers, old.spec.names).values():
            if exclusion:
                raise ArenaError(
                    f"{old.folder} cannot be resumed. {name} no longer starts: {exclusion.message}"
                )


def reuse_games(old: SavedRun, recorder: Recorder, listener: Listener) -> None:
    """Copy the games between unchanged players, under their new numbers."""
    new = recorder.spec
    if changes := list(_changed_conditions(old.spec, new)):
        listener.warn(f'No games can be reused from "{old.folder}": {"; ".join(changes)}.')
        return
    before = {player.name: player.identity for player in old.spec.players}
    unchanged = {
        player.name for player in new.players if before.get(player.name) == player.identity
    }
    new_number = new.format.numbering(new.names)
    records = (
        replace(record, game=number)
        for record in old.records_up_to_round(new.format.games_per_pair)
        if unchanged.issuperset(record.players) and (number := new_number(record))
    )
    copied, origin = 0, f"Copied from {old.folder.name}, whose log has more:"
    while batch := list(islice(records, _BATCH)):
        copied += len(recorder.store.add(batch))
        recorder.logs.add(
            LogEntry(r.players[r.at_fault], r.game, f"{origin} {r.detail}", is_fault=True)
            for r in batch
            if r.at_fault is not None
        )
        interrupts.check()
    left = new.format.max_games(len(new.names)) - copied
    listener.inform(f"Copied {counted(copied, 'game')} from {old.folder}; {left:,} to play.")


def _changed_conditions(old: RunSpec, new: RunSpec) -> Iterator[str]:
    """Name the changes after which no game is valid."""
    if old.conditions.seed != new.conditions.seed:
        yield "the seed has changed"  # It may be a secret.
    # Arena's own games keep their rules from release to release, and a plugin's may not.
    package = dict(providers()).get(new.conditions.game)
    if package and package.name != "frog-arena":
        was = old.versions.get(package.name, package.version)
        if was != package.version:
            yield f"the game's package {package.name} changed from {was} to {package.version}"
    yield from _changed_keys(*(_conditions_by_key(spec.conditions) for spec in (old, new)))


def _conditions_by_key(conditions: Conditions) -> dict[str, Any]:
    """Return all but the seed, under the keys of a tournament file."""
    named = {"game": conditions.game, "isolation": conditions.isolation}
    return {**named, **asdict(conditions.limits), **conditions.rules}


def _changed_keys(before: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[str]:
    for key in before:
        if key in now and before[key] != now[key]:
            yield f"{key} changed from {before[key]} to {now[key]}"


def _changed_schedule(old: RunSpec, new: RunSpec) -> Iterator[str]:
    """Name the changes that make it another tournament, though some games may still be valid."""
    formats = [
        {"format": kind.name, "games_per_pair": kind.games_per_pair, **kind.to_json()}
        for kind in (old.format, new.format)
    ]
    yield from _changed_keys(*formats)
    before, now = ({player.name: player for player in spec.players} for spec in (old, new))
    for name in sorted(before.keys() | now.keys()):
        if name not in now:
            yield f'"{name}" has withdrawn'
        elif name not in before:
            # The revisions also have those who were omitted for playing another game.
            if not (now[name].entered_by_default and name in old.revisions):
                yield f'"{name}" is new'
        elif before[name].code_hash != now[name].code_hash:
            yield f'the code or files of "{name}" have changed'
        elif before[name].identity != now[name].identity:
            yield f'the params of "{name}" have changed'
