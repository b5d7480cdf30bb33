"""What still holds of an earlier run, for `--resume` and `--reuse`."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import islice

from arena.formats.round_robin import pair_numbers
from arena.plugins.games import providers
from arena.runner import interrupts
from arena.runner.prepare import Plan, participant
from arena.storage.logs import LogEntry, Logs
from arena.storage.manifest import PLAYED, Manifest
from arena.storage.saved_run import SavedRun
from arena.storage.store import StoreWriter
from arena.workers.tasks import Block

_BATCH = 500


def changed_conditions(old: Manifest, plan: Plan) -> Iterator[str]:
    """Name the changes after which no game holds."""
    job = plan.job
    if old.seed != job.seed:
        yield "the seed has changed"  # It may be a secret.
    # Arena's own games keep their rules from release to release, and a plugin's may not.
    package = dict(providers()).get(job.game)
    if package and package.name != "frog-arena":
        was = old.versions.get(package.name, package.version)
        if was != package.version:
            yield f"the game's package {package.name} was {was} and is now {package.version}"
    before = {"game": old.game, "isolation": old.isolation, **asdict(old.limits), **old.rules}
    now = {"game": job.game, "isolation": job.isolation, **asdict(job.limits), **job.rules}
    for key in before:
        if key in now and before[key] != now[key]:
            yield f"{key} was {before[key]} and is now {now[key]}"


def changed_field(old: Manifest, plan: Plan) -> Iterator[str]:
    """Name the changes that make it another tournament, though some games may hold."""
    if old.games_per_pair != plan.settings.games_per_pair:
        yield f"games_per_pair was {old.games_per_pair} and is now {plan.settings.games_per_pair}"
    before = {player.name: player for player in old.players}
    now = {entrant.name: participant(entrant) for entrant in plan.entrants}
    for name in sorted(before.keys() | now.keys()):
        if name not in now:
            yield f'"{name}" has withdrawn'
        elif name not in before:
            # The lineage also knows those who were left out for playing another game.
            if not (plan.settings.entries is None and name in old.lineage):
                yield f'"{name}" is new'
        elif before[name].code_hash != now[name].code_hash:
            yield f'the code or files of "{name}" have changed'
        elif before[name].identity != now[name].identity:
            yield f'the params of "{name}" have changed'


def copy_games(old: SavedRun, new: Manifest, store: StoreWriter, logs: Logs) -> int:
    """Copy the games between unchanged players under their new numbers, and count them."""
    before = {player.name: player.identity for player in old.manifest.players}
    same = {p.name for p in new.players if p.status == PLAYED and before.get(p.name) == p.identity}
    numbers = pair_numbers(new.names)
    blocks = {
        frozenset(pair): Block(pair, (), index, len(numbers))
        for pair, index in numbers.items()
        if same.issuperset(pair)
    }
    records = (
        replace(record, game=block.game(record.round_number))
        for record in old.records_up_to_round(new.games_per_pair)
        if (block := blocks.get(frozenset(record.players)))
    )
    copied = 0
    while batch := list(islice(records, _BATCH)):
        copied += len(store.add(batch))
        source = f"Copied from {old.folder.name}, whose log has more:"
        logs.add(
            LogEntry(
                record.players[record.at_fault], record.game, f"{source} {record.detail}", True
            )
            for record in batch
            if record.at_fault is not None
        )
        interrupts.check()
    return copied
