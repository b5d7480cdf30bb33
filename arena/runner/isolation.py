"""Choosing a run's isolation level, and refusing a layout of files that would defeat it."""

import os
import stat
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from arena.errors import ArenaError, InputError
from arena.game import Game
from arena.players.installed import observer_modules
from arena.players.pipeline import Intake
from arena.players.player import Player, Runnable, runnable
from arena.players.spec_paths import Rivals, code_paths, path_of
from arena.referee.own_game import GameCode
from arena.results.storage import folders
from arena.results.storage.store import FILE_NAME
from arena.sandbox import confinement, interpreter, launches
from arena.sandbox.access import network_paths
from arena.sandbox.runtimes import Runtime
from arena.text import one_line
from arena.tournament.config.settings import Settings

if TYPE_CHECKING:  # Dask's scheduler imports this module, and that one would bring pandas.
    from arena.runner.listener import Listener


def why_unavailable(isolation: str) -> str | None:
    """Say why this machine cannot offer that level, or return `None`."""
    if isolation == "sandbox":
        return confinement.why_unavailable()
    return "it needs Linux or macOS" if isolation == "process" and os.name != "posix" else None


def _choose(wanted: str | None, warn: Callable[[str], None], has_strangers: bool = False) -> str:
    """Return the wanted level, or else the strongest here. Strangers' code needs the sandbox."""
    if wanted:
        if why := why_unavailable(wanted):
            raise ArenaError(f'Isolation "{wanted}" is not available on this machine: {why}.')
        return wanted
    if not (why := why_unavailable("sandbox")):
        return "sandbox"
    fallback = "none" if why_unavailable("process") else "process"
    if has_strangers:
        raise ArenaError(
            f"There is no sandbox on this machine: {why}. Without one, a submission can read the "
            "other submissions, and read and change your files. Use a machine that has one. If you "
            f'trust every author, set isolation = "{fallback}" in [tournament].'
        )
    warn(
        f'There is no sandbox on this machine: {why}. Using isolation "{fallback}", '
        "where a strategy can read and change your files."
    )
    return fallback


def chosen_isolation(
    settings: Settings, listener: "Listener", on_cluster: bool, enters_its_players: bool = False
) -> str:
    if on_cluster:  # Each Dask worker checks its own machine.
        return settings.isolation or "sandbox"
    return _choose(settings.isolation, listener.warn, enters_its_players and settings.has_strangers)


def intake_for(
    settings: Settings, level: str, listener: "Listener", out: Path | None, runs: Sequence[Path]
) -> Intake:
    """`runs` are the folders of the earlier runs that this one goes on from."""

    def building(name: str, compiler: Runtime | None) -> AbstractContextManager[object]:
        _choose(level, listener.warn)  # Also for a cluster, it is built on this machine.
        if level == "sandbox":
            check_build(name, compiler, secret_paths(settings, out, runs))
        return listener.status(f"Building {name}")

    hidden = hidden_paths(settings, out)
    rivals = Rivals(game=settings.game_code.paths if settings.game_code else ())
    return Intake(hidden, settings.limits, level == "sandbox", building, listener.inform, rivals)


def hidden_paths(settings: Settings, out: Path | None = None) -> list[Path]:
    """Return the places that hold a seed, or will, the roster, and a game with secrets."""
    paths = [settings.file, settings.home / folders.RESULTS, out, settings.roster_file]
    if (code := settings.game_code) and code.files and code.main not in code.shared:
        paths.append(code.path_of(code.main))
    return [path.resolve() for path in paths if path]


def secret_paths(settings: Settings, out: Path | None, runs: Sequence[Path]) -> list[Path]:
    named = (spec.submissions for spec in settings.players or () if spec.submissions)
    return [*hidden_paths(settings, out), *(path_of(settings.home, path) for path in named), *runs]


def check_secrets(
    players: Sequence[Player], game: Game, code: GameCode | None, secrets: Iterable[Path]
) -> None:
    """Refuse if a strategy could read a secret. Landlock cannot leave out part of a folder."""
    shared = [*interpreter.shared_paths(), *observer_modules(game).values()]
    shared += [str(code.path_of(file)) for file in code.shared] if code else []
    readers = {Path(path).resolve(): "every strategy" for path in shared}
    for player in runnable(players):
        for own in _readable(player):
            readers.setdefault(Path(own).resolve(), f'the player "{player.name}"')
    refuse_readable(readers, secrets)


def check_reachable(paths: Iterable[str | Path]) -> None:
    """Root has no special rights in the sandbox. Sound code would fail there, and get the blame."""
    if os.name != "posix" or os.geteuid():
        return
    groups = {os.getegid(), *os.getgroups()}
    for folder in {folder for path in paths for folder in Path(path).resolve().parents}:
        if folder.exists() and (status := folder.stat()).st_uid:
            may_enter = stat.S_IXGRP if status.st_gid in groups else stat.S_IXOTH
            if not status.st_mode & may_enter:
                raise InputError(
                    f"{folder} is closed to all but its owner, and in the sandbox that includes "
                    "root. Run Arena as that user, without sudo."
                )


def check_game_hides_players(settings: Settings, files: Iterable[str], readers: str) -> None:
    """Refuse if these files of the game, which `readers` get, hold the code of a player."""
    code, home = settings.game_code, settings.home
    paths = {code.path_of(file).resolve() for file in files} if code else set()
    paths -= settings.kit_paths
    for spec in settings.players or ():
        for path in paths.intersection(code_paths(spec, home)):
            raise InputError(
                f"{one_line(path.name)} is both a player and part of the game, so {readers} could "
                "read that player's code. Give the player a file of its own, which the game does "
                "not import. If everyone may have it, name it in [kit] files."
            )


def check_build(name: str, compiler: Runtime | None, secrets: Iterable[Path]) -> None:
    tools = launches.build_tools(compiler)
    refuse_readable({Path(path).resolve(): f'the player "{name}"' for path in tools}, secrets)


def refuse_readable(readers: Mapping[Path, str], secrets: Iterable[Path]) -> None:
    for secret in map(Path.resolve, secrets):
        for path, reader in readers.items():
            is_part_of_run = path.is_relative_to(secret) and _holds_a_seed(path)
            if secret.is_relative_to(path) or is_part_of_run:
                raise InputError(
                    f"{reader} may read {path}, so the sandbox cannot hide {secret} from it. "
                    "Keep the tournament file, the results and a game with secrets apart from "
                    "players' code and files."
                )


def _readable(player: Runnable) -> list[str]:
    paths = player.source.paths
    if player.spec.network:
        paths += network_paths()
    if program := player.program:
        for runtime in launches.library_sources(program.runtime):
            paths += runtime.readable
    return paths


def _holds_a_seed(path: Path) -> bool:
    """Say whether a path among the results is, or holds, a file with a seed in it."""
    return path.name.startswith(("run.json", FILE_NAME)) or (path / FILE_NAME).exists()
