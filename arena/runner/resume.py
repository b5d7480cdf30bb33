"""Comparing a run with an earlier one, for `--resume` and `--reuse`."""

import json
import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, replace
from itertools import islice
from typing import Any

from arena.errors import ArenaError, InputError
from arena.plugins.games import offered_game, providers
from arena.referee.conditions import Conditions
from arena.referee.record import Record
from arena.referee.stand_in import has_stand_ins
from arena.referee.values import to_json
from arena.runner import dispatch, interrupts
from arena.runner.listener import Listener
from arena.runner.recording import Recorder
from arena.storage.folders import as_argument
from arena.storage.logs import LogEntry, Logs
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
            + shlex.join(["--reuse", as_argument(old.folder), *flags])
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
    numbering = new.format.numbering(new.names)

    seats = len(new.seats)
    forfeits_differ = len({has_stand_ins(seats, spec.rank_by) for spec in (old.spec, new)}) > 1

    def new_number(record: Record) -> int | None:
        if forfeits_differ and record.forfeits:
            return None
        return numbering(record) if unchanged.issuperset(record.players) else None

    records = (
        replace(record, game=number)
        for record in old.records_up_to_round(new.format.games_per_pair)
        if (number := new_number(record))
    )
    copied = 0
    while batch := list(islice(records, _BATCH)):
        copied += len(recorder.store.add(batch))
        interrupts.check()
    _copy_logs(old, recorder.logs, unchanged, new_number)
    left = new.format.max_games(len(new.names)) - copied
    listener.inform(f"Copied {counted(copied, 'game')} from {old.folder}; {left:,} to play.")


def _copy_logs(
    old: SavedRun, logs: Logs, names: set[str], new_number: Callable[[Record], int | None]
) -> None:
    """Copy what the reused games left in these players' logs, under the games' new numbers."""
    old_logs = Logs(old.folder, [player.name for player in old.spec.players])
    logged: dict[str, set[int]] = {}
    for name in names:
        entries = old_logs.read(name)
        records = old.records_among({entry.game for entry in entries if entry.game})
        numbers = {record.game: new_number(record) for record in records}
        logs.add(e._replace(game=n) for e in entries if (n := numbers.get(e.game or 0)))
        logged[name] = set(numbers)
        interrupts.check()
    for record in old.forfeited_records():  # The old log may be gone, or capped.
        for _, seat, termination, detail in record.forfeits:
            name = record.players[seat]
            if (number := new_number(record)) and record.game not in logged[name]:
                logs.add([LogEntry(name, number, f"{termination}: {detail}", True)])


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
    before = old.conditions
    if before.game == new.conditions.game:  # A rule that is new since then had its default.
        before = replace(before, rules={**offered_game(before.game).rules, **before.rules})
    yield from _changed_keys(_conditions_by_key(before), _conditions_by_key(new.conditions))


def _conditions_by_key(conditions: Conditions) -> dict[str, Any]:
    """Return all but the seed, under the keys of a tournament file and as a store keeps them."""
    named = {"game": conditions.game, "isolation": conditions.isolation}
    return {**named, **asdict(conditions.limits), **json.loads(to_json(conditions.rules))}


def _changed_keys(before: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[str]:
    for key in before:
        if key in now and before[key] != now[key] and repr(before[key]) != repr(now[key]):  # NaN
            yield f"{key} changed from {before[key]} to {now[key]}"


def _changed_schedule(old: RunSpec, new: RunSpec) -> Iterator[str]:
    """Name the changes that make it another tournament, though some games may still be valid."""
    formats = [
        {"format": kind.name, "games_per_pair": kind.games_per_pair, **kind.to_json()}
        for kind in (old.format, new.format)
    ]
    yield from _changed_keys(*formats)
    yield from _changed_keys({"rank_by": old.rank_by}, {"rank_by": new.rank_by})
    before, now = ({player.name: player for player in spec.players} for spec in (old, new))
    for name in sorted(before.keys() | now.keys()):
        if name not in now:
            yield f'"{name}" has withdrawn'
        elif name not in before:
            # The revisions also have those who were omitted for playing another game. A built-in
            # that an upgrade has added takes no part either.
            was_left_out = name in old.revisions or now[name].package == "frog-arena"
            if not (now[name].entered_by_default and was_left_out):
                yield f'"{name}" is new'
        elif before[name].code_hash and (exclusion := now[name].exclusion):
            yield f'"{name}" is now excluded, because {exclusion.message}'
        elif now[name].code_hash and not before[name].code_hash:
            yield f'"{name}" could not be installed then, and now can'
        elif before[name].code_hash != now[name].code_hash:
            yield f'the code or files of "{name}" have changed'
        elif before[name].identity != now[name].identity:
            yield f'the params of "{name}" have changed'
