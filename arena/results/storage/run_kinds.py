"""The kinds of saved run whose games no format has scheduled. The manifest has a key for each."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Excerpt:
    """One player's games out of a run, as its author gets them."""

    player: str
    seeds: Mapping[int, int]
    """For each game, the seed of the player's own `rng`. No deal follows from it."""


@dataclass(frozen=True)
class SingleGame:
    """One game of `arena play`, whose seeds come from the seats' names and not the players'."""

    seeds: tuple[int, ...]
    """The seed of each seat's `rng`."""


@dataclass(frozen=True)
class Combined:
    """The games of several runs together, as `arena.combine` gives them."""


RunKind = Excerpt | SingleGame | Combined


def encode_kind(kind: RunKind | None) -> dict[str, Any]:
    match kind:
        case Excerpt(player, seeds):
            spelled = {str(game): f"{seed:x}" for game, seed in seeds.items()}
            return {"excerpt": {"player": player, "seeds": spelled}}
        case SingleGame(seeds):
            return {"single_game": {"seeds": [f"{seed:x}" for seed in seeds]}}
        case Combined():
            return {"combined": {}}
    return {}


def decode_kind(manifest: Mapping[str, Any]) -> RunKind | None:
    if data := manifest.get("excerpt"):
        seeds = {int(game): int(seed, 16) for game, seed in data["seeds"].items()}
        return Excerpt(data["player"], seeds)
    if data := manifest.get("single_game"):
        return SingleGame(tuple(int(seed, 16) for seed in data["seeds"]))
    return Combined() if "combined" in manifest else None
