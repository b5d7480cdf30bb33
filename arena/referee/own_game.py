"""A game that is not installed: a file with its helpers, or a class in the caller's memory."""

import inspect
import pickle
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import Any, cast

from arena.errors import GameError, InputError
from arena.game import Game, SimpleGame
from arena.game.places import explained, place, place_of
from arena.game.simple.adapter import SimpleAdapter
from arena.referee import game_modules
from arena.text import describe_error, listed, suggest

IN_MEMORY: dict[str, Any] = {}
"""The classes and instances by hash, so that the caller's own process uses the originals."""


@dataclass(frozen=True)
class GameCode:
    """A game plays from this, so editing its file during a run does no harm."""

    name: str
    """`reversi.py`, or `games.py:Reversi` if the file has several games, or a class's name."""
    hash: str
    folder: str = ""
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """By their paths from `folder`, with slashes."""
    pickled: bytes = field(default=b"", repr=False)
    shared: frozenset[str] = frozenset()
    """Which files a strategy's process gets. For a pickle, that is `main`."""

    @property
    def main(self) -> str:
        return self.name.rpartition(":")[0] or self.name

    @property
    def _package(self) -> str:
        return f"{game_modules.PREFIX}{self.hash[:12]}{zlib.crc32(ascii(self.folder).encode()):x}"

    def path_of(self, file: str) -> Path:
        return Path(self.folder, file)

    @property
    def paths(self) -> list[Path]:
        return list(map(self.path_of, self.files))

    def for_strategies(self) -> "GameCode | None":
        files = {file: text for file, text in self.files.items() if file in self.shared}
        return replace(self, files=files) if self.shared else None

    def write_to(self, folder: Path) -> None:
        for file, text in self.files.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_bytes(text)

    def import_path(self, path: str) -> str:
        """Return how to import what the game calls `module:name`, such as its observer."""
        top = path.partition(":")[0].partition(".")[0]
        return f"{self._package}.{path}" if top in game_modules.top_modules(self.files) else path

    def alias_of(self, file: str) -> bytes:
        """Return the code of a module that stands for the game's own module of that file."""
        module = f"{self._package}.{game_modules.module_name(file)}"
        code = f"import sys, importlib; sys.modules[__name__] = importlib.import_module({module!a})"
        return code.encode()

    def provide(self, rules: Mapping[str, Any]) -> None:
        """Load in a strategy's process what its observer will need."""
        game_modules.install(self._package, self.folder, self.files)
        if self.main in self.shared:
            self.game().with_rules(rules)  # Its `__init__` may set a global from the rules.

    def game(self) -> Game:
        """Return the game with its default rules. This runs its code."""
        if self.pickled:
            if self.hash not in IN_MEMORY:
                IN_MEMORY[self.hash] = pickle.loads(self.pickled)
            return as_game(IN_MEMORY[self.hash])
        games, wanted = self.games(), self.name.removeprefix(self.main)[1:]
        if wanted and wanted not in games:
            raise InputError(f'{self.main} has no game "{wanted}". {suggest(wanted, games)}')
        if not wanted and len(games) > 1:
            choices = " or ".join(f'"{self.main}:{name}"' for name in games)
            raise InputError(f"{self.main} has several games: {listed([*games])}. Write {choices}.")
        return as_game(games[wanted or next(iter(games))])

    def games(self) -> dict[str, type]:
        """Return the file's games by name. A base class that cannot be played is left out."""
        module = self._imported()
        found = {
            name: value
            for name, value in vars(module).items()
            if is_game_class(value) and value.__module__.startswith(self._package)
        }
        own = {n: c for n, c in found.items() if (c.__module__, c.__name__) == (module.__name__, n)}
        if not (games := own or found):
            raise InputError(
                f"{self.main} has no game. It needs a class that starts like this: class "
                "MyGame(SimpleGame), after the line: from arena.game import SimpleGame"
            )
        return {name: game for name, game in games.items() if _is_complete(game)} or games

    def _imported(self) -> Any:
        game_modules.install(self._package, self.folder, self.files)
        try:
            return import_module(f"{self._package}.{game_modules.module_name(self.main)}")
        except SyntaxError as error:
            where = place(error.filename, error.lineno) if error.filename else self.main
            hint = " Save it as UTF-8." if "null bytes" in error.msg or "utf" in error.msg else ""
            raise GameError(f"{where}: {type(error).__name__}: {error.msg}.{hint}") from None
        except (Exception, SystemExit) as error:
            text = explained(self._package, error) or f"{self.main}: {describe_error(error)}"
            if isinstance(error, SystemExit | EOFError):
                text += (
                    '\nArena imports the file, so put such code under: if __name__ == "__main__":'
                )
            elif "null bytes" in text:
                text += ". Save it as UTF-8."
            raise GameError(text.replace(f"{self._package}.", "")) from error


def is_game_class(value: object) -> bool:
    return isinstance(value, type) and bool({Game, SimpleGame} & set(value.__mro__[1:]))


def _is_complete(game: type) -> bool:
    methods = ("legal_moves", "play", "scores") if issubclass(game, SimpleGame) else ()
    return not inspect.isabstract(game) and all(hasattr(game, method) for method in methods)


def as_game(given: Any) -> Game:
    """Return the `Game` for a game's class, or the instance that was given."""
    if isinstance(given, SimpleGame):
        raise InputError(f"Give the class {type(given).__name__} itself, without brackets.")
    if not isinstance(given, type):
        return cast(Game, given)
    if issubclass(given, SimpleGame):
        return SimpleAdapter(given)
    try:
        return cast(Game, given())
    except Exception as error:
        cure = "Arena calls a Game's class with no arguments, and it needs start and restore."
        text = f"{place_of(given)}: {describe_error(error)}. {cure}"
        raise GameError(explained(given.__module__, error) or text) from error


def defining_class(game: Game) -> type:
    """Return the class that the game's author wrote."""
    return game.definition if isinstance(game, SimpleAdapter) else type(game)
