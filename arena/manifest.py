"""What a run is: its settings, seed and players. It is stored with the games, and is `run.json`."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from math import comb
from typing import Any

from arena.seats.seat import Limits

PLAYED, DID_NOT_START = "played", "did_not_start"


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
        data = asdict(self)
        return {"settings": {key: data.pop(key) for key in _SETTINGS}, **data}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Manifest":
        data = {**stored, **stored["settings"]}
        del data["settings"]
        data["seats"] = tuple(data["seats"])
        data["limits"] = Limits(**data["limits"])
        data["players"] = tuple(Participant(**player) for player in data["players"])
        return cls(**data)


_SETTINGS = ("name", "game", "games_per_pair", "workers", "limits", "rules")
