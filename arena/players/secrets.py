"""The variables that a player's `env` names: reading them, and hiding their values."""

import os
import re
from collections.abc import Mapping
from typing import Any

from arena.errors import InputError
from arena.players.player import Player
from arena.sandbox.access import Access
from arena.text import listed

_SHORTEST_SECRET, _SHORTEST_PIECE = 4, 12


def access_of(player: Player) -> Access:
    """The values are read where the player runs, so they are never stored or sent anywhere."""
    if missing := [name for name in player.spec.env if not os.environ.get(name)]:
        raise InputError(
            f"The env of {player.name} names {listed(missing)}, which the environment lacks. Set "
            f"it before you start, as in: export {missing[0]}=..."
        )
    return Access(player.spec.network, {name: os.environ[name] for name in player.spec.env})


class Secrets:
    """Hides long pieces of a value too, since a message may have been cut short or wrapped."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        self._patterns = {
            f"[{name}]": _pieces_of(value)
            for name, value in sorted(variables.items(), key=lambda item: -len(item[1]))
            if len(value) >= _SHORTEST_SECRET
        }

    def hidden_in(self, text: str) -> str:
        for label, pattern in self._patterns.items():
            parts, end = list[str](), 0
            for found in pattern.finditer(text):
                if not parts or found.start() > end:
                    parts += text[end : found.start()], label
                end = found.end(1)
            text = "".join([*parts, text[end:]])
        return text

    def hidden_in_data(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.hidden_in(key): self.hidden_in_data(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self.hidden_in_data, value))
        return self.hidden_in(value) if isinstance(value, str) else value


def _pieces_of(value: str) -> re.Pattern[str]:
    """The pattern only looks ahead, so that its matches can overlap."""
    length = min(len(value), _SHORTEST_PIECE)
    pieces = {value[start : start + length] for start in range(len(value) - length + 1)}
    return re.compile(f"(?=({'|'.join(map(re.escape, pieces))}))")
