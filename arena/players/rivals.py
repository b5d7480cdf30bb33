"""The entries of a tournament's other players, which a strategy file may not import."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from arena.players import files, programs
from arena.players.player import PlayerSpec


class Rivals:
    def __init__(self, specs: Sequence[PlayerSpec] = (), home: Path = Path()) -> None:
        self._entries = {path for spec in specs for path in _entries(spec, home)}

    def own(self, module: Path, importer: Path) -> bool:
        """Say whether a module is another player's, holds one, or lies in another's own folder.

        A helper beside the importer or above it belongs to nobody, so any player may share it.
        """
        module = module.resolve()
        for entry in self._entries - {importer}:
            is_apart = entry.is_file() and not importer.is_relative_to(entry.parent)
            folder = entry.parent if is_apart else entry
            if entry.is_relative_to(module) or module.is_relative_to(folder):
                return True
        return False


def _entries(spec: PlayerSpec, home: Path) -> Iterator[Path]:
    strategy, _ = files.split(spec.strategy) or (spec.strategy, "")
    command = spec.command or programs.command_of(spec.strategy, home)
    for name in filter(None, [strategy, spec.submissions, spec.package, *command]):
        # A folder in a command, such as a class path, may well be one that all players are in.
        exists = os.path.isfile if name in command else os.path.exists
        if exists(path := home / os.path.expanduser(name)):  # noqa: PTH111
            yield path.resolve()
