"""`arena new --language`: a folder with a program that plays from the start."""

import json
from typing import NamedTuple

from arena.authoring.new.starters import fill, game_flag, is_for_duels, template
from arena.players.bot_file import BOT_FILE, BotFile
from arena.referee.plugins.games import DEFAULT_GAME, find_game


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


def program_files(name: str, language_name: str, game: str) -> dict[str, str]:
    """Return each file's text by its name."""
    language, is_frogfinder = LANGUAGES[language_name], game == DEFAULT_GAME
    flag = game_flag(game)
    matches = "arena duel . scatter\narena duel '.(threshold=0.3)' . --max-games 400"
    if not is_frogfinder:
        matches = f"arena duel . random{flag}" if is_for_duels(find_game(game)) else ""
    words = {
        "name": name,
        "title": "Frog Finder" if is_frogfinder else game,
        "language": language.title,
        "source": language.source,
        "tool": (language.bot.build or language.bot.command)[0],
        "commands": f"arena check . --strict{flag}\n{matches}".strip(),
        "flag": flag,
        "strategy": template(f"{language_name}_{'frogfinder' if is_frogfinder else 'any_game'}"),
    }
    commands = {"build": language.bot.build, "command": language.bot.command}
    bot_file = "".join(f"{key} = {json.dumps(line)}\n" for key, line in commands.items() if line)
    return {
        language.source: fill(f"{language_name}_main", words),
        BOT_FILE: bot_file,
        "README.md": fill("program_README.md", words),
    }
