"""Hashing a game's code, as a player's is, so that stored games are not reused after it changes."""

from pathlib import Path

from arena.game import Game
from arena.players import installed
from arena.players.files.snapshot import digest
from arena.referee.plugins import hooks
from arena.referee.plugins.games import offering_plugin


def game_hash(name: str, game: Game) -> str:
    """Return a hash of the package that offers a game, and of the one that defines it.

    Arena's own games go by their `rules_version`, so that an upgrade keeps their stored games.
    """
    modules: dict[str, str] = {}
    package, point = hooks.installed().get(offering_plugin(name), (None, None))
    if package and point and package.name != "frog-arena":
        modules = installed.package_modules(package, point.module)
    modules |= installed.locate([type(game).__module__])
    if not modules:
        return str(getattr(game, "rules_version", ""))
    return digest(Path(modules[module]) for module in sorted(modules))
