"""Which version of a submission plays on a ladder: the newest one that starts."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from arena.ladder.editions import Edition, first_played
from arena.players.player import Player
from arena.players.submissions.enter import enter_again
from arena.runner import dispatch, interrupts
from arena.storage.run_spec import RunSpec
from arena.workers.pool import local_pool


def with_working_versions(spec: RunSpec, last: RunSpec) -> list[Player]:
    """Return the players, with the last edition's version where the newest does not start."""
    working = {p.name: p for p in last.players if p.submission and not p.exclusion}
    changed = [p for p in spec.players if p.name in working and _copy(p) != _copy(working[p.name])]
    fallbacks = {
        player.name: _fallback(player, working[player.name], Path(spec.home))
        for player in _load_checked(spec, changed)
        if player.exclusion and player.submission
    }
    return [fallbacks.get(player.name, player) for player in spec.players]


def runnable_again(spec: RunSpec, last: RunSpec) -> list[str]:
    """Name those whom this machine could not run in the last edition, and now can."""
    before = {player.name for player in last.players if player.was_not_run}
    players = _load_checked(spec, [player for player in spec.players if player.name in before])
    return [player.name for player in players if not player.exclusion]


def _copy(player: Player) -> str:
    return player.submission.copy if player.submission else ""


def _load_checked(spec: RunSpec, players: list[Player]) -> list[Player]:
    if not (names := [player.name for player in players if not player.exclusion]):
        return players
    few_workers = replace(spec, workers=min(spec.workers, len(names)))
    with interrupts.deferred(), local_pool(few_workers) as workers:
        loads = dispatch.load_check(workers, names)
    return [dispatch.with_exclusion(player, loads) for player in players]


def _fallback(newest: Player, working: Player, home: Path) -> Player:
    earlier = enter_again(newest.spec, home, working)
    if earlier.exclusion or not earlier.submission:  # Its copy is gone, or no longer installs.
        return newest
    rejected = f"the newest version ({newest.origin}) {newest.exclusion}"
    submission = earlier.submission._replace(rejected=rejected)
    return replace(earlier, submission=submission, entry_number=newest.entry_number)


def notes(edition: Edition) -> dict[str, list[str]]:
    """Return what each author's feedback says of the ladder."""
    since = first_played(edition)

    def sentences(player: Player) -> Iterator[str]:
        if player.submission and player.submission.rejected:
            yield f"Your last working version plays on, because {player.submission.rejected}"
        if player.name in since and not player.exclusion:
            number, time = since[player.name]
            when = time[:16].replace("T", " ")
            yield f"The version that plays is {player.origin} from edition {number}, {when} UTC."
        yield edition.notice

    return {player.name: list(sentences(player)) for player in edition.run.spec.players}
