"""A game's code: reading its file, hashing it, and finding it again for a saved run."""

import ast
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from itertools import filterfalse
from pathlib import Path

from arena.errors import ArenaError, InputError
from arena.game import Game
from arena.players import installed
from arena.players.files.cache import cache_folder
from arena.players.files.snapshot import contents, digest, json_hash
from arena.players.finding.imports import imports_beside, parse
from arena.players.spec_paths import must_exist, path_of, split_class
from arena.referee import game_modules
from arena.referee.own_game import IN_MEMORY, GameCode, as_game, defining_class, is_game_class
from arena.referee.plugins import hooks
from arena.referee.plugins.games import offering_plugin

GivenGame = str | os.PathLike[str] | type | Game
_DATA_FILE = re.compile(r"[\w][\w /.-]{0,200}\.(?!py$|toml$|log$)\w+")
_named: dict[str, GameCode] = {}
"""The games that the user has named in this process, by hash."""


def is_file_name(game: str) -> bool:
    return split_class(game)[0].endswith(".py")


def named_game(given: GivenGame, home: Path) -> tuple[str, GameCode | None]:
    """Return a game's name, and its code unless it is installed. A file's code runs."""
    if not isinstance(given, str | os.PathLike):
        code = _from_memory(given)
    elif is_file_name(text := os.fspath(given)):
        if re.fullmatch(r"\w\w+:[\w.]+", text) and not path_of(home, text).exists():
            raise InputError(f'there is no file "{text}". Did you mean "{text[:-3]}"?')
        code = _loaded(read_file(text, home))
        with suppress(ArenaError, OSError):  # It only saves typing --game later.
            _note_of(code.hash).parent.mkdir(parents=True, exist_ok=True)
            _note_of(code.hash).write_bytes(os.fsencode(code.folder))
    else:
        return text, None
    _named[code.hash] = code
    return code.name, code


def read_file(given: str, home: Path) -> GameCode:
    """Read `reversi.py[:Class]`, with the helpers and data files that it names. Nothing runs."""
    relative, class_name = split_class(given)
    if not (file := must_exist(home, relative)).is_file():
        raise InputError(f'"{relative}" is not a file.')
    files = {name: (file.parent / name).read_bytes() for name in _files_of(file, file.parent)}
    # Git and editors change line endings, and the game stays the same.
    hashes = {n: sha256(text.replace(b"\r\n", b"\n")).hexdigest() for n, text in files.items()}
    name = f"{file.name}:{class_name}" if class_name else file.name
    return GameCode(name, json_hash(sorted(hashes.items())), str(file.parent), files)


def _files_of(module: Path, folder: Path) -> list[str]:
    modules = [module, *imports_beside(module).modules.values()]
    code = [file for each in modules for file in contents(each) if file.suffix == ".py"]
    data = (path for file in code for path in _data_named_in(file))
    return list(dict.fromkeys(path.relative_to(folder).as_posix() for path in [*code, *data]))


def _data_named_in(file: Path) -> Iterator[Path]:
    for node in ast.walk(parse(file.read_bytes()) or ast.Pass()):
        text = "/".join(_path_parts(node))
        is_path = _DATA_FILE.fullmatch(text) and ".." not in text
        if is_path and os.path.isfile(file.parent / text):  # noqa: PTH113  # Any length is fine.
            yield file.parent / text


def _path_parts(node: ast.AST) -> list[str]:
    """Return the strings in `"a"`, in `HERE / "a" / "b"` or in `join(HERE, "a", "b")`."""
    if isinstance(node, ast.Constant):
        return [node.value] if isinstance(node.value, str) else []
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
        return [*_path_parts(node.left), *_path_parts(node.right)]
    arguments = node.args if isinstance(node, ast.Call) else []
    return [part for argument in arguments for part in _path_parts(argument)]


def _loaded(code: GameCode) -> GameCode:
    """Give it one name however it was spelled, and decide what its strategies may read."""
    game = code.game()
    name = code.name if len(code.games()) > 1 else code.main
    if installed.searched_module(game):
        return replace(code, name=name, shared=frozenset(code.files))
    parts = game.observer.partition(":")[0].split(".")
    top = parts[parts[0].startswith(game_modules.PREFIX)]
    own = game_modules.top_modules(code.files).get(top)
    shared = _files_of(code.path_of(own), Path(code.folder)) if own else []
    return replace(code, name=name, shared=frozenset(shared))


def _from_memory(given: type | Game) -> GameCode:
    from arena.players.in_memory import by_value  # Commands need no cloudpickle.

    name = given.__name__ if isinstance(given, type) else type(given).__name__
    shared = [name] if installed.searched_module(require_game(given)) else []
    pickled, code_hash = by_value(given, name, ())
    IN_MEMORY[code_hash] = given
    return GameCode(name, code_hash, pickled=pickled, shared=frozenset(shared))


def require_game(given: object) -> Game:
    """Return the `Game` for a class or an instance that a caller has given."""
    if not (is_game_class(given) or is_game_class(type(given))):
        what = given.__name__ if isinstance(given, type) else f"a {type(given).__name__}"
        raise InputError(
            f"a game is a name, a file, or a subclass of arena.game.Game or SimpleGame, not {what}."
        )
    return as_game(given)


def game_hash(name: str, game: Game) -> str:
    """Return a hash of the package that offers an installed game, and of the one that defines it.

    Arena's own games go by their `rules_version`, so that an upgrade keeps their stored games.
    If one only adapts another package's code, its `wrapped_module` names that code.
    """
    if wrapped := getattr(game, "wrapped_module", ""):
        return json_hash([getattr(game, "rules_version", ""), _digest(installed.own_code(wrapped))])
    modules: dict[str, str] = {}
    package, point = hooks.installed().get(offering_plugin(name), (None, None))
    if package and point and package.name != "frog-arena":
        modules = installed.package_modules(package, point.module)
    modules |= installed.locate([defining_class(game).__module__])
    if not modules:
        return str(getattr(game, "rules_version", ""))
    return _digest(modules)


def _digest(modules: Mapping[str, str]) -> str:
    return digest(Path(modules[module]) for module in sorted(modules))


def users_own(name: str, code_hash: str, is_in_a_run: Callable[[Path], bool]) -> GameCode | None:
    """Find a saved run's game: in the current folder, or where this user last named that code.

    Code that the user has never named is not the user's own, since it may have come with the run.
    For the same reason no path comes from the run, and nothing in a run's folder counts.
    """
    if code := _named.get(code_hash):
        return replace(code, name=name)
    if not (is_file_name(name) and Path(name).name == name and code_hash.isalnum()):
        return None
    try:
        folders = Path.cwd(), Path(os.fsdecode(_note_of(code_hash).read_bytes()))
    except (ArenaError, OSError):
        return None
    for folder in filterfalse(is_in_a_run, folders):
        with suppress(InputError, OSError):
            if (code := read_file(name, folder)).hash == code_hash:
                return _loaded(code)
    return None


def accept(given: GivenGame, name: str, code_hash: str) -> GameCode | None:
    """Return the code that the user names for a saved run's game, unless it is another."""
    if isinstance(given, str | os.PathLike):
        code = read_file(os.fspath(given), Path.cwd())
        code = _loaded(replace(code, name=name)) if code.hash == code_hash else code
    else:
        code = _from_memory(given)
    return _named.setdefault(code_hash, code) if code.hash == code_hash else None


def _note_of(code_hash: str) -> Path:
    return cache_folder("games") / code_hash
