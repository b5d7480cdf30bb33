"""Finding a game by name, and giving it its settings."""

from collections.abc import Mapping
from importlib import metadata
from typing import Any, cast

from arena.errors import ArenaError, InputError
from arena.game import Game
from arena.plugins import hooks
from arena.text import suggest

DEFAULT_GAME = "frogfinder"


def game_names() -> list[str]:
    return sorted(name for names in hooks.call("arena_game_names") for name in names)


def find_game(name: str, rules: Mapping[str, Any] | None = None) -> Game:
    """Return the game of that name, with these changes to its rules."""
    try:
        game: Game | None = hooks.call("arena_game", name=name)
    except ArenaError as error:
        if isinstance(error.__cause__, ValueError):
            raise InputError(f'the game "{name}" cannot be played: {error.__cause__}') from None
        raise
    if game is None:
        raise InputError(f'no game "{name}" is installed. {suggest(name, game_names())}')
    return game.with_rules({**game.rules, **rules}) if rules else game


def describe_game(name: str, game: Game) -> str:
    """Name a game and the code that it comes from, for when that code fails."""
    return f"{name} (from the plugin module {type(game).__module__})"


def providers() -> list[tuple[str, metadata.Distribution]]:
    """Return each game's name with the package that offers it."""
    packages = {name: package for name, (package, _) in hooks.installed().items()}
    offered: dict[str, metadata.Distribution] = {}
    for plugin in hooks.manager().hook.arena_game_names.get_hookimpls():
        if package := packages.get(plugin.plugin_name):
            with hooks.naming_the_plugin("arena_game_names"):
                offered |= dict.fromkeys(cast(list[str], plugin.function() or []), package)
    return sorted(offered.items())
