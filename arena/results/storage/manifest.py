"""The manifest: a `RunSpec` as JSON, in the store and in `run.json`.

Every key is spelled out, so that renaming a field cannot change the file format. Reading ignores
keys that it does not know.
"""

from collections.abc import Mapping
from math import inf
from typing import Any

from arena.players.player import (
    NOT_RUN,
    WAIT_SECONDS,
    Exclusion,
    ExclusionKind,
    Person,
    Player,
    PlayerSpec,
    Submission,
)
from arena.referee.conditions import Conditions, Limits
from arena.results.storage.run_kinds import decode_kind, encode_kind
from arena.results.storage.run_spec import Revision, RunSpec
from arena.results.storage.schema import OLD_RULES
from arena.tournament.config.roster import Student
from arena.tournament.formats import FORMATS
from arena.tournament.formats.base import StoredGames
from arena.tournament.formats.round_robin import RoundRobin


def encode(spec: RunSpec, stored: StoredGames | None = None) -> dict[str, Any]:
    """`run.json` is given the `stored` games, so that it can say how the run ended, and when."""
    games_per_pair = spec.format.games_per_pair
    if stored and spec.is_done(stored):
        games_per_pair = min(games_per_pair, stored.count)
    conditions = spec.conditions
    data: dict[str, Any] = {
        "settings": {
            "name": spec.name,
            "game": conditions.game,
            "games_per_pair": games_per_pair,
            "workers": spec.workers,
            "limits": _encode_limits(conditions.limits),
            "rules": dict(conditions.rules),
            "rank_by": spec.rank_by,
        },
        "seats": list(spec.seats),
        "seed": conditions.seed,
        "isolation": conditions.isolation,
        "players": [_encode_player(player) for player in spec.players],
        "versions": dict(spec.versions),
        "home": spec.home,
        "options": dict(spec.options),
        "lineage": {name: [r.identity, r.number] for name, r in spec.revisions.items()},
    }
    if_used = {
        "anchor": spec.anchor,
        "openings": conditions.openings,
        "paired": conditions.paired,
        "zero_sum": spec.zero_sum,
        "game_hash": conditions.game_hash,
        "own_game": conditions.is_own_game,
    }
    data["settings"] |= {key: value for key, value in if_used.items() if value}
    if spec.format.has_old_rules:
        data[OLD_RULES] = True
    if spec.pseudonym_key and not stored:
        data["pseudonym_key"] = spec.pseudonym_key
    if spec.roster and not stored:  # It is private, so run.json goes without.
        data["roster"] = [_encode_student(student) for student in spec.roster]
    if conditions.phase:
        data["phase"] = conditions.phase
    if spec.format.name != RoundRobin.name:
        outcome = spec.format.outcome(spec.names, stored) if stored else {}
        data[spec.format.name] = spec.format.to_json() | outcome
    return data | encode_kind(spec.kind)


def decode(data: Mapping[str, Any]) -> RunSpec:
    settings = data["settings"]
    format_type = next((each for each in FORMATS if each.name in data), RoundRobin)
    seats, format_data = tuple(data["seats"]), data.get(format_type.name, {})
    rank_by = settings.get("rank_by", "wins")  # Store version 1 has no other ranking.
    openings = settings.get("openings", 0)
    return RunSpec(
        name=settings["name"],
        conditions=Conditions(
            game=settings["game"],
            rules=settings["rules"],
            limits=_decode_limits(settings["limits"]),
            isolation=data["isolation"],
            seed=data["seed"],
            phase=data.get("phase", 0),
            openings=openings if isinstance(openings, int) else tuple(map(tuple, openings)),
            paired=settings.get("paired", False),
            game_hash=settings.get("game_hash", ""),
            is_own_game=settings.get("own_game", False),
        ),
        players=tuple(map(_decode_player, data["players"])),
        format=format_type.from_json(
            format_data,
            games_per_pair=settings["games_per_pair"],
            seats=len(seats),
            rank_by=rank_by,
            has_old_rules=data.get(OLD_RULES, False),
        ),
        seats=seats,
        rank_by=rank_by,
        zero_sum=settings.get("zero_sum", False),
        anchor=settings.get("anchor"),
        workers=settings["workers"],
        home=data["home"],
        versions=data["versions"],
        options=data["options"],
        revisions={name: Revision(*pair) for name, pair in dict(data["lineage"]).items()},
        pseudonym_key=data.get("pseudonym_key", data["seed"]),  # Store version 1 has no key.
        roster=tuple(map(_decode_student, data.get("roster", ()))),
        kind=decode_kind(data),
    )


def _encode_limits(limits: Limits) -> dict[str, Any]:
    data = {
        "move_seconds": None if limits.move_seconds == inf else limits.move_seconds,
        "startup_seconds": limits.startup_seconds,
        "memory_mb": limits.memory_mb,
    }
    if limits.game_seconds:
        data |= {"game_seconds": limits.game_seconds, "increment_seconds": limits.increment_seconds}
    if limits.retries:
        data["retries"] = limits.retries
    return data


def _decode_limits(data: Mapping[str, Any]) -> Limits:
    return Limits(
        move_seconds=data["move_seconds"] or inf,
        startup_seconds=data["startup_seconds"],
        memory_mb=data["memory_mb"],
        game_seconds=data.get("game_seconds"),
        increment_seconds=data.get("increment_seconds", 0.0),
        retries=data.get("retries", 0),
    )


def _encode_student(student: Student) -> dict[str, Any]:
    return {
        "name": student.name,
        "id": student.id,
        "email": student.email,
        "team": student.team,
        "aliases": list(student.aliases),
        "has_no_submission": student.has_no_submission,
    }


def _decode_student(data: Mapping[str, Any]) -> Student:
    return Student(
        data["name"],
        data["id"],
        data["email"],
        data["team"],
        tuple(data["aliases"]),
        data["has_no_submission"],
    )


def _encode_player(player: Player) -> dict[str, Any]:
    spec, submission = player.spec, player.submission
    if_used = {
        "command": list(spec.command),
        "submissions": spec.submissions,
        "baseline": spec.baseline,
        "platform": spec.platform,
        "main": spec.main,
        "adapter": spec.adapter,
        "protocol": spec.protocol,
        "network": spec.network,
        "env": list(spec.env),
        "wait_seconds": spec.wait_seconds if spec.network else None,
    }
    data: dict[str, Any] = {
        "name": player.name,
        "status": player.status,
        "reason": player.exclusion.message if player.exclusion else "",
        "code_hash": player.code_hash,
        "package": player.package,
        "version": player.version,
        "entry": {
            "strategy": spec.strategy,
            "name": spec.name,
            "params": dict(spec.params),
            "files": list(spec.files),
            "package": spec.package,
            "build": spec.build,
            **{key: value for key, value in if_used.items() if value},
        },
    }
    if submission:
        data["submission"] = {
            "author": submission.author,
            "id": submission.id,
            "source": submission.source,
            "main": submission.main,
            "copy": submission.copy,
        }
        if submission.rejected:
            data["submission"]["rejected"] = submission.rejected
        if submission.members:
            data["submission"]["members"] = [list(each) for each in submission.members]
    if player.notes:
        data["notes"] = list(player.notes)
    if player.passed_over:
        data["passed_over"] = list(player.passed_over)
    return data


def _decode_player(data: Mapping[str, Any]) -> Player:
    entry, reason, given = data["entry"], data["reason"], data.get("submission")
    kind = ExclusionKind.NOT_RUN if data["status"] == NOT_RUN else ExclusionKind.FAILED
    return Player(
        name=data["name"],
        spec=PlayerSpec(
            strategy=entry["strategy"],
            name=entry["name"],
            params=entry["params"],
            files=tuple(entry["files"]),
            package=entry["package"],
            build=entry["build"],
            command=tuple(entry.get("command", ())),
            submissions=entry.get("submissions", ""),
            baseline=entry.get("baseline", False),
            platform=entry.get("platform", ""),
            main=entry.get("main", ""),
            adapter=entry.get("adapter", ""),
            protocol=entry.get("protocol", ""),
            network=entry.get("network", False),
            env=tuple(entry.get("env", ())),
            wait_seconds=entry.get("wait_seconds", WAIT_SECONDS),
        ),
        package=data["package"],
        version=data["version"],
        code_hash=data["code_hash"],
        exclusion=Exclusion(kind, reason) if reason else None,
        submission=_decode_submission(given) if given else None,
        passed_over=tuple(data.get("passed_over", ())),
        notes=tuple(data.get("notes", ())),
    )


def _decode_submission(data: Mapping[str, Any]) -> Submission:
    return Submission(
        author=data["author"],
        id=data["id"],
        source=data["source"],
        main=data["main"],
        copy=data["copy"],
        rejected=data.get("rejected", ""),
        members=tuple(Person(*each) for each in data.get("members", ())),
    )
