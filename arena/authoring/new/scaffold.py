"""Checking a new strategy's name, and writing its folder."""

import keyword
import re
import sys
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from string import Template

from arena.authoring.new.starters import LANGUAGES, fill, game_flag, program_files, starter_for
from arena.errors import InputError
from arena.players import installed
from arena.referee.plugins.games import DEFAULT_GAME

_FILES = {
    "pyproject.toml": "pyproject.toml",
    "README.md": "README.md",
    "gitignore": ".gitignore",
}
# A class of one of these names would hide what the template imports.
_RESERVED = {"Move", "Random", "View", "None", "True", "False"}


def create(name: str, parent: Path, game: str | None = None, language: str = "python") -> str:
    """Write the starter into `parent / name`, and return what to tell its author."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*(?:[-_][A-Za-z0-9]+)*", name) or len(name) > 60:
        raise InputError(
            f'"{name}" cannot name a package. Use up to 60 letters, digits and single hyphens, '
            "starting with a letter, as in my-frog."
        )
    folder = parent / name
    if folder.is_symlink() or (folder.exists() and (not folder.is_dir() or any(folder.iterdir()))):
        raise InputError(f"{name} already exists, and nothing is overwritten. Choose another name.")
    if language == "python":
        return _create_package(name, folder, game or DEFAULT_GAME)
    return _create_program(name, folder, game or DEFAULT_GAME, language)


def _create_program(name: str, folder: Path, game: str, language: str) -> str:
    if any(strategy.name == name for strategy in installed.strategies()):
        raise InputError(f'"{name}" is the name of a strategy here. Try {name}-bot.')
    files = program_files(name, language, game)
    folder.mkdir(exist_ok=True)
    for file, text in files.items():
        (folder / file).write_text(text, "utf-8")
    return (
        f"Created {name}/. The strategy is in {LANGUAGES[language].source}. Next:\n\n"
        f"  cd {name}\n  arena check .{game_flag(game)}\n\nIts README.md goes on from there."
    )


def _create_package(name: str, folder: Path, game: str) -> str:
    module = name.lower().replace("-", "_")
    if _is_taken(name, module):
        raise InputError(
            f'"{name}" is the name of a keyword, module or strategy here. Try {name}-bot.'
        )

    starter = starter_for(game, name)
    class_name = "".join(word.capitalize() for word in module.split("_"))
    words = {
        "name": name,
        "module": module,
        "Class": f"{class_name}Bot" if class_name in _RESERVED else class_name,
        **starter.words,
    }
    for template, target in (_FILES | starter.files).items():
        path = folder / Template(target).substitute(words)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(fill(template, words), "utf-8")
    return (
        f"Created {name}/. The strategy is in src/{module}/__init__.py. Next:\n\n"
        f"  cd {name}\n  pip install -e . pytest\n  pytest\n  arena check {name}{words['flag']}\n\n"
        "Its README.md goes on from there."
    )


def _is_taken(name: str, module: str) -> bool:
    if keyword.iskeyword(module) or module in {*sys.stdlib_module_names, "pytest"}:
        return True
    spec = find_spec(module)
    return bool(
        (spec and spec.origin)
        or any(metadata.distributions(name=name))
        or any(s.name == name and not s.is_built_in for s in installed.strategies())
    )
