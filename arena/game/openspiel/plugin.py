"""The hooks that offer OpenSpiel's games. Only naming one of them imports OpenSpiel."""

from importlib.util import find_spec

import arena
from arena.game import Game
from arena.text import suggest

_PREFIX = "openspiel:"


@arena.hookimpl
def arena_game_names() -> list[str]:
    if not find_spec("pyspiel"):
        return []
    from arena.game.openspiel.loading import playable_by_default

    return [_PREFIX + name for name in playable_by_default()]


@arena.hookimpl
def arena_game(name: str) -> Game | None:
    if not name.startswith(_PREFIX):
        return None
    if not find_spec("pyspiel"):
        raise ValueError('it needs OpenSpiel. Install the extra: pip install ".[openspiel]"')
    from arena.game.openspiel import games, loading

    spelling = name.removeprefix(_PREFIX)
    if spelling.partition("(")[0] not in loading.kinds():
        raise ValueError(f"OpenSpiel has no such game. {suggest(name, arena_game_names())}")
    return games.offer(*loading.parse(spelling))
