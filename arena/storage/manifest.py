"""What a run is: its settings, seed and players. It is stored with the games, and is `run.json`."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import comb
from typing import Any

from arena.referee.conditions import Limits

PLAYED, DID_NOT_START = "played", "did_not_start"
_ENTRY_KEYS = ("strategy", "name", "params", "files", "package", "build")


@dataclass(frozen=True)
class Participant:
    name: str
    status: str
    reason: str
    code_hash: str
    package: str
    version: str
    entry: Mapping[str, Any]
    """The `[[players]]` table that would enter this player again."""

    @property
    def identity(self) -> str:
        """It changes whenever the player's games might."""
        return f"{self.code_hash} {json.dumps(self.entry['params'], sort_keys=True)}"


@dataclass(frozen=True)
class Manifest:
    name: str
    game: str
    seats: tuple[str, str]
    rules: Mapping[str, Any]
    limits: Limits
    games_per_pair: int
    workers: int
    seed: str
    isolation: str
    players: tuple[Participant, ...]
    versions: Mapping[str, str]
    home: str
    """The tournament file's folder, relative to the run's."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """What the command line changed, which `--resume` changes again."""
    lineage: Mapping[str, tuple[str, int]] = field(default_factory=dict)
    """The last identity and revision of every name in this run and in those that it reused."""

    @property
    def names(self) -> list[str]:
        """Those who play, in name order."""
        return sorted(player.name for player in self.players if player.status == PLAYED)

    @property
    def planned_games(self) -> int:
        return comb(len(self.names), 2) * self.games_per_pair

    @property
    def revisions(self) -> dict[str, int]:
        return {name: revision for name, (_, revision) in self.lineage.items()}

    def to_json(self) -> dict[str, Any]:
        """Every key is spelled out, so that renaming a field cannot change the file format."""
        return {
            "settings": {
                "name": self.name,
                "game": self.game,
                "games_per_pair": self.games_per_pair,
                "workers": self.workers,
                "limits": {
                    "move_seconds": self.limits.move_seconds,
                    "startup_seconds": self.limits.startup_seconds,
                    "memory_mb": self.limits.memory_mb,
                },
                "rules": dict(self.rules),
            },
            "seats": list(self.seats),
            "seed": self.seed,
            "isolation": self.isolation,
            "players": [_encode_player(player) for player in self.players],
            "versions": dict(self.versions),
            "home": self.home,
            "options": dict(self.options),
            "lineage": dict(self.lineage),
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Manifest":
        """Keys that it does not know are ignored."""
        settings, limits = data["settings"], data["settings"]["limits"]
        first, second = data["seats"]
        return cls(
            name=settings["name"],
            game=settings["game"],
            seats=(first, second),
            rules=settings["rules"],
            limits=Limits(limits["move_seconds"], limits["startup_seconds"], limits["memory_mb"]),
            games_per_pair=settings["games_per_pair"],
            workers=settings["workers"],
            seed=data["seed"],
            isolation=data["isolation"],
            players=tuple(map(_decode_player, data["players"])),
            versions=data["versions"],
            home=data["home"],
            options=data["options"],
            lineage=data["lineage"],
        )


def _encode_player(player: Participant) -> dict[str, Any]:
    return {
        "name": player.name,
        "status": player.status,
        "reason": player.reason,
        "code_hash": player.code_hash,
        "package": player.package,
        "version": player.version,
        "entry": {key: player.entry[key] for key in _ENTRY_KEYS},
    }


def _decode_player(data: Mapping[str, Any]) -> Participant:
    return Participant(
        name=data["name"],
        status=data["status"],
        reason=data["reason"],
        code_hash=data["code_hash"],
        package=data["package"],
        version=data["version"],
        entry={key: data["entry"][key] for key in _ENTRY_KEYS},
    )
