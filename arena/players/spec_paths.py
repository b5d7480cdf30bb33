"""The files, folders and commands that a `[[players]]` table names."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path

from arena.errors import InputError
from arena.players.bot_file import is_bot_file
from arena.players.player import PlayerSpec
from arena.sandbox import toolchains
from arena.text import one_line, suggest


def split_class(strategy: str) -> tuple[str, str]:
    """Split `file.py:Class`. Any other text has no class."""
    found = re.fullmatch(r"(.+\.py):([\w.]*)", strategy)
    return (found[1], found[2]) if found else (strategy, "")


def path_of(home: Path, relative: str) -> Path:
    return home / os.path.expanduser(relative)  # noqa: PTH111  # Path's raises for "~nobody".


def must_exist(home: Path, relative: str) -> Path:
    """Return the absolute form of a path that is relative to `home`."""
    path = path_of(home, relative)
    try:
        if path.is_file() or path.is_dir():
            return path.resolve()
        if path.exists():  # Reading a pipe or a device may never end.
            raise InputError(f'"{relative}" is neither a file nor a folder.')
    except OSError as error:
        raise InputError(f'"{one_line(relative)}" cannot be read: {error.strerror}.') from None
    if "\\" in relative:
        raise InputError(f'"{relative}" does not exist. Write paths with / in place of \\.')
    beside = [other.name for other in path.parent.glob("*")]
    if near := get_close_matches(path.name, beside, n=1):
        hint = suggest(relative, [str(Path(relative).with_name(near[0]))])
        raise InputError(f'"{relative}" does not exist. {hint}')
    raise InputError(f'"{relative}" does not exist.')


def listed_files(spec: PlayerSpec, home: Path) -> list[Path]:
    return [must_exist(home, name) for name in spec.files]


def hand_in_of(text: str, home: Path) -> Path | None:
    """Return the folder or the zip file that this text names. A bot.toml stands for its folder."""
    path = path_of(home, text)
    if text.lower().endswith((".zip", ".py.txt")) or os.path.isdir(path):  # noqa: PTH112
        return Path(os.path.realpath(path))
    return path.parent.resolve() if is_bot_file(path) else None


def command_of(text: str, home: Path) -> tuple[str, ...]:
    """Return the command that a PLAYER such as `./bot` or `node bot.js` is, if it is one."""
    if os.path.lexists(path := home / text):
        is_program = path.suffix != ".py" and path.is_file() and os.access(path, os.X_OK)
        return (os.path.join(os.curdir, text),) if is_program else ()  # noqa: PTH118
    try:
        first, *arguments = shlex.split(text)
    except ValueError:
        return ()
    is_runtime = toolchains.is_known(first) or shutil.which(first)
    names_a_file = any(paths_in(word, home) for word in arguments)
    is_executable = "/" in first and shutil.which(home / first)
    return (first, *arguments) if is_executable or (is_runtime and names_a_file) else ()


def paths_in(word: str, home: Path) -> list[Path]:
    """Return the files and folders in an argument such as `a.js`, `--net=a.bin` or `a.jar:b`."""
    for parts in ([word], re.split("[:=]", word)):
        paths = (path_of(home, part) for part in parts if part)
        if found := [p.resolve() for p in paths if os.path.isfile(p) or os.path.isdir(p)]:  # noqa: PTH112, PTH113
            return found
    return []


def code_paths(spec: PlayerSpec, home: Path) -> Iterator[Path]:
    """Yield the files and folders that hold a table's code."""
    command = spec.command or command_of(spec.strategy, home)
    for name in filter(None, [split_class(spec.strategy)[0], spec.submissions, spec.package]):
        if os.path.exists(path := hand_in_of(name, home) or path_of(home, name)):  # noqa: PTH110
            yield path.resolve()
    # A folder in a command, such as a class path, may well be one that all players are in.
    yield from (p.resolve() for word in command if os.path.isfile(p := path_of(home, word)))  # noqa: PTH113


class Rivals:
    """The code of a tournament's other players, which a strategy file may not import.

    Nor does it get the `game`'s files in this way. Those that are no secret come with the game.
    """

    def __init__(
        self, specs: Sequence[PlayerSpec] = (), home: Path = Path(), game: Sequence[Path] = ()
    ) -> None:
        self._entries = {path for spec in specs for path in code_paths(spec, home)}
        self.game = game

    def is_part_of_game(self, module: Path) -> bool:
        return any(file.resolve().is_relative_to(module.resolve()) for file in self.game)

    def own(self, module: Path, importer: Path) -> bool:
        """Say whether a module is another player's, holds one, or lies in another's own folder.

        A helper beside the importer or above it belongs to nobody, so any player may share it.
        """
        module = module.resolve()
        if self.is_part_of_game(module):
            return True
        for entry in self._entries - {importer}:
            is_apart = entry.is_file() and not importer.is_relative_to(entry.parent)
            folder = entry.parent if is_apart else entry
            if entry.is_relative_to(module) or module.is_relative_to(folder):
                return True
        return False
