"""`arena.check_game`, and `arena check GAME.py`."""

import re
import zlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.errors import InputError
from arena.players import installed
from arena.players.finding.imports import imports_beside
from arena.players.game_code import GivenGame, is_file_name, read_file
from arena.players.spec_paths import split_class
from arena.referee.plugins.games import is_in_one_file
from arena.runner.game_trial import conformance
from arena.runner.game_trial.processes import run_trial
from arena.runner.game_trial.trial import Findings, Job
from arena.runner.isolation import chosen_isolation, refuse_readable, secret_paths
from arena.runner.listener import Listener
from arena.sandbox import interpreter
from arena.sandbox.limits import resource_limits
from arena.tournament.config.author_file import rules_if_it_names
from arena.tournament.config.settings import checked_game, checked_options, read_settings

_MOVES = 1000
# These read the text and not the syntax tree, since the file may have a syntax error.
_GAME = re.compile(r"(?m)^\s*(class \w+\s*\(.*\b(Simple)?Game|from .* import .*\bSimpleGame)\b")
_STRATEGY = re.compile(r"(?m)^\s*def choose_move\b")


def check_game(
    game: GivenGame,
    rules: Mapping[str, Any] | None = None,
    *,
    games: int = 20,
    seed: int = 0,
    max_moves: int = conformance.MAX_MOVES,
) -> None:
    """Play random games, and raise an `ArenaError` where the game first breaks the protocol.

    Args:
        game: A game's class, its file, an instance of a `Game`, or an installed game's name.
        rules: Changes to the game's rules.
        games: How many games to play.
        seed: The first game's seed. The later games count up from it.
        max_moves: A game that is not over after this many moves fails the check.

    >>> arena.check_game("frogfinder", {"size": 4, "frogs": 2}, games=2)
    """
    if games < 1:
        raise InputError(f"games must be 1 or more, not {games}.")
    name, chosen = checked_game(game, rules)
    seeds = range(seed, seed + games)
    for number in seeds if is_in_one_file(chosen) else ():
        conformance.play_out(name, chosen, number, max_moves)
    conformance.check(name, chosen, seeds, max_moves)


def is_game_file(given: str) -> bool:
    """Tell a game from a strategy by its text, since a strategy must not run in this process."""
    file = Path(split_class(given)[0])
    text = file.read_text(errors="replace") if is_file_name(given) and file.is_file() else ""
    return "arena.game" in text and bool(_GAME.search(text)) and not _STRATEGY.search(text)


def check_game_file(
    given: str, seed: str | None, config: str | None, isolation: str | None, listener: Listener
) -> Findings:
    """The file runs in the sandbox, since a submission could be dressed up as a game."""
    code, rules = read_file(given, Path.cwd()), None
    if config:  # Reading its settings would run this very file in this process.
        rules = rules_if_it_names(Path(config), given)
    settings = read_settings(config if config and rules is None else {})
    settings = replace(settings, **checked_options(isolation=isolation))
    number = zlib.crc32(ascii(seed).encode()) if seed else 0
    job = Job(code, rules or {}, _MOVES, number, warns=True)
    if chosen_isolation(settings, listener, on_cluster=False) == "sandbox":
        readers = dict.fromkeys(map(Path.resolve, code.paths), code.main)
        refuse_readable(readers, secret_paths(replace(settings, game_code=None), None, ()))
        libraries = installed.editable_modules(imports_beside(code.path_of(code.main)).others)
        readable = [*interpreter.shared_paths(), *map(str, code.paths), *libraries.values()]
        job = job._replace(sandbox=(resource_limits(settings.limits.memory_mb), readable))
    with listener.status(f"Checking {code.name}"):
        return run_trial(job)
