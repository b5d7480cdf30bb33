"""Reading commands, and `bot.toml`, which says how a submitted folder is built and run."""

import shlex
from pathlib import Path
from typing import Any, NamedTuple

from arena import toml_files
from arena.errors import InputError
from arena.players.files.archives import InvalidSubmission
from arena.players.player import PROTOCOLS
from arena.text import one_line, suggest

BOT_FILE = "bot.toml"
_SHELL_OPERATORS = frozenset({"&&", "||", "|", ";", "&", "<", ">", ">>", "2>", "2>&1"})
_MAX_CHARACTERS = 10_000


class BotFile(NamedTuple):
    command: tuple[str, ...] = ()
    build: tuple[str, ...] = ()
    strategy: str = ""
    """`file.py[:Class]`, in place of a command."""
    protocol: str = ""


def command_words(value: Any) -> tuple[str, ...]:
    """Read a command from a list or one string. A `ValueError` says what is wanted."""
    if isinstance(value, str):
        try:
            value = shlex.split(value)
        except ValueError:
            raise ValueError("must close its quotes") from None
        if _SHELL_OPERATORS.intersection(value):
            raise ValueError("must be one command", "No shell reads it.")
    if isinstance(value, list | tuple):
        words = tuple(str(word) if isinstance(word, Path) else word for word in value)
        if words and all(isinstance(word, str) for word in words) and words[0].strip():
            text = "".join(words)
            if "\0" in text or len(text) + len(words) > _MAX_CHARACTERS:
                raise ValueError(
                    f"must have no zero byte, and at most {_MAX_CHARACTERS:,} characters"
                )
            return words
    raise ValueError('must be a command, as in ["node", "bot.js"] or "node bot.js"')


def read_bot_file(folder: Path) -> BotFile:
    """A mistake in the file is its author's fault, so it raises `InvalidSubmission`."""
    path, commands = folder / BOT_FILE, {}
    try:
        document = toml_files.parse(toml_files.read_text(path))
    except InputError as error:
        raise InvalidSubmission(f"{BOT_FILE}: {error}") from None
    if "strategy" in document:
        return BotFile(strategy=_strategy(document))
    protocol = document.pop("protocol", "")
    if protocol not in ("", *PROTOCOLS):
        shown = one_line(str(protocol), 60)
        raise InvalidSubmission(
            f'{BOT_FILE} has no protocol "{shown}". {suggest(shown, PROTOCOLS)}'
        )
    for key, value in document.items():
        if key not in BotFile._fields:
            hint = suggest(key, BotFile._fields)
            raise InvalidSubmission(f'{BOT_FILE} has no key "{one_line(key, 60)}". {hint}')
        try:
            commands[key] = command_words(value) if value or key == "command" else ()
        except ValueError as error:
            message = ". ".join([f"{BOT_FILE}: {key} {error.args[0]}", *error.args[1:]])
            if key == "build" and len(error.args) > 1:
                message += ' For several steps, write ["sh", "-c", "one && two"].'
            raise InvalidSubmission(message) from None
    if "command" not in commands:
        raise InvalidSubmission(
            f'{BOT_FILE} needs a command, as in command = ["./bot"], or for a Python class, '
            'strategy = "main.py:Bot"'
        )
    return BotFile(commands["command"], commands.get("build", ()), protocol=protocol)


def _strategy(document: dict[str, Any]) -> str:
    strategy = document["strategy"]
    if not (isinstance(strategy, str) and strategy.strip()) or len(document) > 1:
        raise InvalidSubmission(
            f'{BOT_FILE} takes either a line such as strategy = "main.py:Bot" and no other, or '
            "a program's command and build"
        )
    return strategy.strip()


def is_bot_file(path: Path) -> bool:
    """Tell a player's `bot.toml` from a tournament file of that name, which has no `command`."""
    if path.name != BOT_FILE:
        return False
    try:
        document = toml_files.parse(toml_files.read_text(path))
    except InputError:
        return False
    return any(key in document for key in BotFile._fields)
