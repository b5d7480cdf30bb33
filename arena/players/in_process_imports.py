"""Importing players into one process, where they must not get each other's modules."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from arena.errors import InputError
from arena.players.files.snapshot import digest
from arena.players.player import Runnable
from arena.sandbox.host.source import SourceFinder

_imported: dict[tuple[str, str], dict[str, ModuleType]] = {}
"""The modules of earlier games, by their top-level name and their player's code hash."""


def check_one_process(players: Sequence[Runnable]) -> None:
    """Refuse players who would get each other's modules in one process."""
    owners: dict[str, tuple[str, Path]] = {}
    for player in players:
        for module, path in _modules(player).items():
            owner, other = owners.setdefault(module, (player.name, path))
            if other != path and digest([other]) != digest([path]):
                raise InputError(
                    f'"{owner}" and "{player.name}" each have a module "{module}", so they cannot '
                    'share a process. Use isolation "process" or "sandbox".'
                )


def _modules(player: Runnable) -> dict[str, Path]:
    # The modules in a submission's private copy are kept apart, and its requirements are not.
    own = {} if player.source.import_path else player.source.modules
    modules = {name: Path(path) for name, path in own.items()}
    for path in Path(player.source.library).iterdir() if player.source.library else ():
        if path.stem.isidentifier() and path.name not in ("__pycache__", "bin"):
            modules[path.stem] = path
    return modules


@contextmanager
def private_imports(players: Sequence[Runnable]) -> Iterator[None]:
    """Let these players import their own modules, and leave the import system as it was."""
    check_one_process(players)
    own = {name: player.code_hash for player in players for name in _own_names(player)}
    callers = {name: _take(name) for name in own}
    finders, paths = list(sys.meta_path), list(sys.path)
    for key in own.items():
        sys.modules |= _imported.get(key, {})
    try:
        yield
    finally:
        for name, code_hash in own.items():
            _imported[name, code_hash] = _take(name)
            sys.modules |= callers[name]
        for finder in [f for f in sys.meta_path if isinstance(f, SourceFinder)]:
            if finder not in finders:
                sys.meta_path.remove(finder)
        libraries = {player.source.library for player in players}
        sys.path[:] = [path for path in sys.path if path in paths or path not in libraries]


def _own_names(player: Runnable) -> set[str]:
    """Name the top-level modules that came with a file or a wheel, and that have Python code."""
    if player.is_installed:
        return set()
    hashed = [Path(path) for path in (*player.snapshot.texts, *player.snapshot.stamps)]
    return {
        name.partition(".")[0]
        for name, place in _modules(player).items()
        if any(file.suffix == ".py" and file.is_relative_to(place) for file in hashed)
        and not _is_imported_from(name, place)
    }


def _is_imported_from(name: str, place: Path) -> bool:
    """Say whether the caller has imported that very module, and may have patched it."""
    file = getattr(sys.modules.get(name), "__file__", None)
    return bool(file) and Path(str(file)).resolve().is_relative_to(place)


def _take(top: str) -> dict[str, ModuleType]:
    """Remove a top-level module and its submodules from `sys.modules`, and return them."""
    return {n: sys.modules.pop(n) for n in list(sys.modules) if n.partition(".")[0] == top}
