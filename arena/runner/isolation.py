"""Choosing the isolation level, and refusing a layout that would defeat it."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from arena.errors import ArenaError, InputError
from arena.game import Game
from arena.players.files import digest
from arena.players.installed import observer_modules
from arena.players.player import Entrant
from arena.sandbox import confinement, interpreter
from arena.storage.store import FILE_NAME


def why_unavailable(isolation: str) -> str | None:
    """Say why this machine cannot offer that level, or return `None`."""
    if isolation == "sandbox":
        return confinement.why_unavailable()
    return "it needs Linux or macOS" if isolation == "process" and os.name != "posix" else None


def choose(wanted: str | None, warn: Callable[[str], None]) -> str:
    if wanted:
        if why := why_unavailable(wanted):
            raise ArenaError(f'Isolation "{wanted}" is not available on this machine: {why}.')
        return wanted
    if not (why := why_unavailable("sandbox")):
        return "sandbox"
    fallback = "none" if why_unavailable("process") else "process"
    warn(
        f'There is no sandbox on this machine: {why}. Using isolation "{fallback}", '
        "where a strategy can read and change your files."
    )
    return fallback


def check_secrets(entrants: Sequence[Entrant], game: Game, secrets: Iterable[Path]) -> None:
    """Refuse if a strategy could read a secret. Landlock cannot leave out part of a folder."""
    shared = [*interpreter.shared_paths(), *observer_modules(game).values()]
    readers = {Path(path).resolve(): "every strategy" for path in shared}
    for entrant in entrants:
        for own in entrant.source.paths if entrant.source else ():
            readers.setdefault(Path(own).resolve(), f'the player "{entrant.name}"')
    for secret in map(Path.resolve, secrets):
        for path, reader in readers.items():
            is_part_of_run = path.is_relative_to(secret) and _holds_a_seed(path)
            if secret.is_relative_to(path) or is_part_of_run:
                raise InputError(
                    f"{reader} may read {path}, so the sandbox cannot hide {secret} from it. "
                    "Keep the tournament file and the results apart from players' code and files."
                )


def _holds_a_seed(path: Path) -> bool:
    """Say whether a path among the results is, or holds, a file with a seed in it."""
    return path.name.startswith(("run.json", FILE_NAME)) or (path / FILE_NAME).exists()


def check_one_process(entrants: Sequence[Entrant]) -> None:
    """Refuse players who would get each other's modules under isolation `none`."""
    owners: dict[str, tuple[str, Path]] = {}
    for entrant in entrants:
        if not entrant.source:
            continue
        modules = {name: Path(path) for name, path in entrant.source.modules.items()}
        for path in Path(entrant.source.library).iterdir() if entrant.source.library else ():
            if path.stem.isidentifier() and path.name not in ("__pycache__", "bin"):
                modules[path.stem] = path
        for module, path in modules.items():
            owner, other = owners.setdefault(module, (entrant.name, path))
            if other != path and digest([other]) != digest([path]):
                raise InputError(
                    f'"{owner}" and "{entrant.name}" each have a module "{module}", so they cannot '
                    'share a process. Use isolation "process" or "sandbox".'
                )
