"""Checking a new strategy's name, and writing its folder."""

import keyword
import re
import sys
from collections.abc import Mapping
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from string import Template

from arena.authoring.new.starters import LANGUAGES, Target, fill, program_files, starter_for
from arena.errors import InputError
from arena.players import installed
from arena.tournament.config.author_file import AUTHOR_FILE, TOURNAMENT_FILE
from arena.tournament.config.settings import read_settings

_FILES = {
    "pyproject.toml": "pyproject.toml",
    "README.md": "README.md",
    "gitignore": ".gitignore",
}
# A class of one of these names would hide what the template imports.
_RESERVED = {"Move", "Random", "View", "None", "True", "False", "SimpleGame"}
_GAME_FILES = {
    "game.py": "$module.py",
    "game_bot.py": "bot.py",
    "game_tournament.toml": TOURNAMENT_FILE,
    "game_arena.toml": AUTHOR_FILE,
    "game_test.py": "test_$module.py",
}


def create(
    name: str,
    parent: Path,
    game: str | None = None,
    language: str = "python",
    config: str | None = None,
) -> str:
    """Write the starter into `parent / name`, and return what to tell its author."""
    folder = _new_folder(name, parent, "a package", "my-frog")
    target = Target(read_settings(config or {}, game), folder)
    if language == "python":
        return _create_package(name, target)
    return _create_program(name, target, language)


def create_game(name: str, parent: Path) -> str:
    """Write a small game with a bot and a tournament, and return what to tell its author."""
    folder, module = _new_folder(name, parent, "a game", "my-game"), _module(name)
    if module == "bot" or _is_module(module):
        raise InputError(f'"{name}" is the name of a keyword or module here. Try {name}-game.')
    _write(folder, _filled(_GAME_FILES, {"module": module, "Class": _class_name(module, "Game")}))
    return (
        f"Created {name}/. The game is in {module}.py, and a bot for it is in bot.py. Next:\n\n"
        f"  cd {name}\n"
        f"  arena play bot.py\n"
        f"  arena run\n\n"
        f"Then make {module}.py your own game, and test it with: arena check {module}.py"
    )


def _new_folder(name: str, parent: Path, what: str, example: str) -> Path:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*(?:[-_][A-Za-z0-9]+)*", name) or len(name) > 60:
        raise InputError(
            f'"{name}" cannot name {what}. Use up to 60 letters, digits and single hyphens, '
            f"starting with a letter, as in {example}."
        )
    folder = parent / name
    if folder.is_symlink() or (folder.exists() and (not folder.is_dir() or any(folder.iterdir()))):
        raise InputError(f"{name} already exists, and nothing is overwritten. Choose another name.")
    return folder


def _create_program(name: str, target: Target, language: str) -> str:
    if any(strategy.name == name for strategy in installed.strategies()):
        raise InputError(f'"{name}" is the name of a strategy here. Try {name}-bot.')
    _write(target.folder, program_files(name, language, target) | target.author_file("."))
    return (
        f"Created {name}/. The strategy is in {LANGUAGES[language].source}. Next:\n\n"
        f"  cd {name}\n  arena check .{target.flag}\n\nIts README.md goes on from there."
    )


def _create_package(name: str, target: Target) -> str:
    module = _module(name)
    if _is_taken(name, module):
        raise InputError(
            f'"{name}" is the name of a keyword, module or strategy here. Try {name}-bot.'
        )
    starter = starter_for(target, name)
    words = {"name": name, "module": module, "Class": _class_name(module, "Bot"), **starter.words}
    _write(target.folder, _filled(_FILES | starter.files, words) | target.author_file(name))
    return (
        f"Created {name}/. The strategy is in src/{module}/__init__.py. Next:\n\n"
        f"  cd {name}\n  pip install -e . pytest\n  pytest\n  arena check {name}{target.flag}\n\n"
        "Its README.md goes on from there."
    )


def _module(name: str) -> str:
    return name.lower().replace("-", "_")


def _class_name(module: str, ending: str) -> str:
    name = "".join(word.capitalize() for word in module.split("_"))
    return name + ending if name in _RESERVED else name


def _filled(templates: Mapping[str, str], words: Mapping[str, str]) -> dict[str, str]:
    return {Template(path).substitute(words): fill(name, words) for name, path in templates.items()}


def _write(folder: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def _is_module(name: str) -> bool:
    if keyword.iskeyword(name) or name in {*sys.stdlib_module_names, "pytest"}:
        return True
    return bool((spec := find_spec(name)) and spec.origin)


def _is_taken(name: str, module: str) -> bool:
    return bool(
        _is_module(module)
        or any(metadata.distributions(name=name))
        or any(s.name == name and not s.is_built_in for s in installed.strategies())
    )
