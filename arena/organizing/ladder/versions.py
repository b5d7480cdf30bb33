"""Which version of a submission plays on a ladder: the newest one that starts."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from arena.errors import InputError
from arena.organizing.ladder.editions import Edition, first_played
from arena.players.pipeline import Intake, enter_again
from arena.players.player import Person, Player
from arena.results.storage.run_spec import RunSpec
from arena.runner import dispatch, interrupts
from arena.runner.resume import changed_conditions, changed_schedule
from arena.runner.workers.pool import local_pool


def with_working_versions(spec: RunSpec, last: RunSpec, is_final: bool) -> list[Player]:
    """Go back to the last edition's version where the newest does not start.

    In a final, a version that this machine cannot run stays, so that it can be graded later.
    """
    working = {p.name: p for p in last.players if p.submission and not _has_failed(p)}
    changed = [p for p in spec.players if p.name in working and _copy(p) != _copy(working[p.name])]
    fallbacks = {
        player.name: _fallback(player, working[player.name], spec)
        for player in _load_checked(spec, changed)
        if player.exclusion and player.submission and not (is_final and player.was_not_run)
    }
    return [fallbacks.get(player.name, player) for player in spec.players]


def with_final_versions(spec: RunSpec, final: RunSpec) -> list[Player]:
    """After the final, players can be added. Those who played keep their version."""
    players = {player.name: player for player in spec.players}
    members = {each for p in spec.players if p.submission for each in p.submission.members}
    for before in final.players:
        now = players.get(before.name) or _without(before, members)
        if _copy(before) and not _has_failed(before):
            players[before.name] = _again(now, before, spec)
    return [players[name] for name in sorted(players)]


def _without(player: Player, elsewhere: set[Person]) -> Player:
    """Take out of a team that has left those who now get another player's marks."""
    if not (player.submission and elsewhere.intersection(player.submission.members)):
        return player
    members = tuple(each for each in player.submission.members if each not in elsewhere)
    nobody = Person(f"the former team {player.name}")  # With no members, it would match by name.
    return replace(player, submission=player.submission._replace(members=members or (nobody,)))


def require_same_final(spec: RunSpec, final: RunSpec, only_submissions: bool) -> None:
    """Refuse whatever would play one of the final's games again, or count them differently."""
    now = {player.name: player.identity for player in spec.players}
    changed = [p.name for p in final.players if not p.exclusion and now.get(p.name) != p.identity]
    reasons = [*changed_conditions(final, spec), *changed_schedule(final, spec)]
    reasons += [f'"{name}" has changed' for name in changed]
    if only_submissions:
        new = (p for p in spec.players if not (p.submission or p.name in final.revisions))
        reasons += [f'"{player.name}" is new, and is no submission' for player in new]
    if reasons:
        raise InputError(
            f"The ladder has ended, and can only gain players, but {'; '.join(reasons)}. Undo that."
        )


def _has_failed(player: Player) -> bool:
    return bool(player.exclusion) and not player.was_not_run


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


def _again(now: Player, before: Player, spec: RunSpec) -> Player:
    if now.submission and before.submission:  # A team's members may have been corrected since.
        members = now.submission.members
        before = replace(before, submission=before.submission._replace(members=members))
    intake = Intake(limits=spec.conditions.limits, sandboxed=spec.conditions.isolation == "sandbox")
    return enter_again(now.spec, Path(spec.home), before, intake)


def _fallback(newest: Player, working: Player, spec: RunSpec) -> Player:
    earlier = _again(newest, working, spec)
    if _has_failed(earlier) or not earlier.submission:  # Its copy is gone, or no longer installs.
        return newest
    rejected = f"the newest version ({newest.origin}) {newest.exclusion}"
    return replace(earlier, submission=earlier.submission._replace(rejected=rejected))


def notes(edition: Edition) -> dict[str, list[str]]:
    """Return what each author's feedback says of the ladder."""
    since = first_played(edition)

    def sentences(player: Player) -> Iterator[str]:
        if player.submission and player.submission.rejected and not player.exclusion:
            yield f"Your last working version plays on, because {player.submission.rejected}"
        if player.name in since and not player.exclusion:
            number, time = since[player.name]
            when = time[:16].replace("T", " ")
            yield f"The version that plays is {player.origin} from edition {number}, {when} UTC."
        yield edition.notice

    return {player.name: list(sentences(player)) for player in edition.run.spec.players}
