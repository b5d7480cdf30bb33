"""The files that `arena new` writes, for each game and each language."""

import glob
import json
import textwrap
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from random import Random
from string import Template
from typing import NamedTuple

from arena.game import Game
from arena.players.bot_file import BOT_FILE, BotFile
from arena.players.naming import distinct_names
from arena.referee.observer import import_object
from arena.referee.plugins.games import DEFAULT_GAME, game_errors, game_of, is_built_in
from arena.results.storage.folders import relative_path
from arena.text import command_line
from arena.tournament.config.author_file import AUTHOR_FILE, author_file
from arena.tournament.config.settings import Settings


class Starter(NamedTuple):
    files: dict[str, str]
    """Maps each template to its place in the package."""
    words: dict[str, str]
    """What the templates' placeholders stand for."""


class Target(NamedTuple):
    """The game that a new strategy is for, and the folder that it is written to."""

    settings: Settings
    folder: Path

    @property
    def has_author_file(self) -> bool:
        return bool(self.settings.file or self.settings.game_code)

    @property
    def flag(self) -> str:
        """What a command in the folder needs at its end."""
        game = self.settings.game
        is_implied = self.has_author_file or game == DEFAULT_GAME
        return "" if is_implied else f" --game {command_line([game])}"

    @property
    def game(self) -> str:
        """The game's name, or the way to its file from the folder."""
        if not (code := self.settings.game_code):
            return self.settings.game
        return Path(relative_path(Path(code.folder), self.folder.resolve()), code.name).as_posix()

    def author_file(self, player: str) -> dict[str, str]:
        if not self.has_author_file:
            return {}
        return {AUTHOR_FILE: author_file(self.settings, self.game, {"strategy": player})}


def starter_for(target: Target, player: str) -> Starter:
    game_name, flag = target.settings.game, target.flag
    if game_name == DEFAULT_GAME:
        duels = f"arena duel {player} scatter\n"
        duels += f"arena duel '{player}(threshold=0.3)' {player} --max-games 400"
        words = {**_titled("Frog Finder"), "flag": flag, "matches": duels}
        return Starter(_code("frogfinder"), words)

    game = game_of(target.settings)
    files, opponents = _code("any_game"), ["random"] * (len(game.seats) - 1)
    if game_name == "prisoners_dilemma" and is_built_in(game_name):
        files = _code("dilemma")
        classics = "cooperator", "defector", "tit_for_tat", "grudger", "pavlov"
        opponents += [name for name in classics if name != player]
    matches = "arena run"
    if not target.has_author_file:
        files["practice.toml"], matches = "practice.toml", "arena run practice.toml"
    if is_for_duels(game):
        matches += f"\narena duel {player} random{flag}"
    words = {
        **_titled(game_name),
        "flag": flag,
        "matches": matches,
        "game": _quoted(target.game),
        "rules": repr(dict(target.settings.rules)) if target.settings.file else "{}",
        "plays": _plays(game_name),
        "seats": str(len(game.seats)),
        "members": view_members(target.settings, indent=8),
        "opponents": _players(opponents),
    }
    return Starter(files, words)


def is_for_duels(game: Game) -> bool:
    return len(game.seats) == 2 and game.rank_by == "wins"


def _template(name: str) -> str:
    return (resources.files(__package__) / "templates" / f"{name}.txt").read_text("utf-8")


def fill(name: str, words: Mapping[str, str]) -> str:
    return Template(_template(name)).substitute(words)


def _code(prefix: str) -> dict[str, str]:
    return {
        f"{prefix}_strategy.py": "src/$module/__init__.py",
        f"{prefix}_test.py": "tests/test_$module.py",
    }


def _titled(title: str) -> dict[str, str]:
    return {"title": title, "description": _quoted(f"A strategy for {title}")}


def _plays(game_name: str) -> str:
    """Return a tuple of patterns for the game, in OpenSpiel with any parameters."""
    if not game_name.startswith("openspiel:"):
        return f"({_quoted(glob.escape(game_name))},)"
    bare = game_name.partition("(")[0]
    return f'("{bare}", "{bare}(*)")'


def _players(strategies: list[str]) -> str:
    return "\n\n".join(
        f'[[players]]\nstrategy = "{strategy}"' + ("" if name == strategy else f'\nname = "{name}"')
        for strategy, name in zip(strategies, distinct_names(strategies), strict=True)
    )


def view_members(settings: Settings, indent: int) -> str:
    """List what a view has, as the rest of a comment."""
    game = game_of(settings)
    with game_errors(settings.game, game):
        state = game.start(Random(0))
        view = import_object(game.observer)().observe(state.news_for(state.to_move))
    names = (name for name in dir(view) if name.isidentifier() and not name.startswith("_"))
    members = (f"{name}()" if callable(getattr(type(view), name, None)) else name for name in names)
    usable = (name for name in members if name != "state()" or not game.has_secrets)
    return textwrap.fill(f"{', '.join(usable)}.", 85, subsequent_indent=" " * indent + "# ")


def _quoted(text: str) -> str:
    """Return text as a literal of both Python and TOML."""
    return json.dumps(text, ensure_ascii=False)


class Language(NamedTuple):
    title: str
    source: str
    bot: BotFile


LANGUAGES = {
    "javascript": Language("JavaScript", "bot.js", BotFile(("node", "bot.js"))),
    "cpp": Language(
        "C++", "bot.cpp", BotFile(("./bot",), ("g++", "-std=c++17", "-O2", "-o", "bot", "bot.cpp"))
    ),
    "java": Language(
        "Java", "Bot.java", BotFile(("java", "-cp", ".", "Bot"), ("javac", "Bot.java"))
    ),
    "rust": Language(
        "Rust", "bot.rs", BotFile(("./bot",), ("rustc", "--edition=2021", "-O", "bot.rs"))
    ),
}


def program_files(name: str, language_name: str, target: Target) -> dict[str, str]:
    """Return each file's text by its name."""
    game, flag = target.settings.game, target.flag
    language, is_frogfinder = LANGUAGES[language_name], game == DEFAULT_GAME
    matches = "arena duel . scatter\narena duel '.(threshold=0.3)' . --max-games 400"
    if not is_frogfinder:
        matches = f"arena duel . random{flag}" if is_for_duels(game_of(target.settings)) else ""
    words = {
        "name": name,
        "title": "Frog Finder" if is_frogfinder else game,
        "language": language.title,
        "source": language.source,
        "tool": (language.bot.build or language.bot.command)[0],
        "commands": f"arena check . --strict{flag}\n{matches}".strip(),
        "flag": flag,
        "strategy": _template(f"{language_name}_{'frogfinder' if is_frogfinder else 'any_game'}"),
    }
    commands = {"build": language.bot.build, "command": language.bot.command}
    bot_file = "".join(f"{key} = {json.dumps(line)}\n" for key, line in commands.items() if line)
    return {
        language.source: fill(f"{language_name}_main", words),
        BOT_FILE: bot_file,
        "README.md": fill("program_README.md", words),
    }
