"""Refusing a layout of files that would defeat the isolation level."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from arena.errors import InputError
from arena.game import Game
from arena.players.installed import observer_modules
from arena.players.player import Player, Runnable, runnable
from arena.results.storage.store import FILE_NAME
from arena.sandbox import interpreter, launches
from arena.sandbox.runtimes import Runtime


def check_secrets(players: Sequence[Player], game: Game, secrets: Iterable[Path]) -> None:
    """Refuse if a strategy could read a secret. Landlock cannot leave out part of a folder."""
    shared = [*interpreter.shared_paths(), *observer_modules(game).values()]
    readers = {Path(path).resolve(): "every strategy" for path in shared}
    for player in runnable(players):
        for own in _readable(player):
            readers.setdefault(Path(own).resolve(), f'the player "{player.name}"')
    _refuse_readable(readers, secrets)


def check_build(name: str, compiler: Runtime | None, secrets: Iterable[Path]) -> None:
    tools = launches.build_tools(compiler)
    _refuse_readable({Path(path).resolve(): f'the player "{name}"' for path in tools}, secrets)


def _refuse_readable(readers: Mapping[Path, str], secrets: Iterable[Path]) -> None:
    for secret in map(Path.resolve, secrets):
        for path, reader in readers.items():
            is_part_of_run = path.is_relative_to(secret) and _holds_a_seed(path)
            if secret.is_relative_to(path) or is_part_of_run:
                raise InputError(
                    f"{reader} may read {path}, so the sandbox cannot hide {secret} from it. "
                    "Keep the tournament file and the results apart from players' code and files."
                )


def _readable(player: Runnable) -> list[str]:
    paths = player.source.paths
    if program := player.program:
        for runtime in launches.library_sources(program.runtime):
            paths += runtime.readable
    return paths


def _holds_a_seed(path: Path) -> bool:
    """Say whether a path among the results is, or holds, a file with a seed in it."""
    return path.name.startswith(("run.json", FILE_NAME)) or (path / FILE_NAME).exists()
