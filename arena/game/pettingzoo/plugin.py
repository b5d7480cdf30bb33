"""The hooks that offer PettingZoo's environments. Only naming one of them imports PettingZoo."""

from importlib.util import find_spec

import arena
from arena.game import Game

_PREFIX = "pettingzoo:"


@arena.hookimpl
def arena_game_names() -> list[str]:
    from arena.game.pettingzoo.finding import classic_names

    return [_PREFIX + name for name in classic_names()]


@arena.hookimpl
def arena_game(name: str) -> Game | None:
    if not name.startswith(_PREFIX):
        return None
    if not find_spec("pettingzoo"):
        raise ValueError('it needs PettingZoo. Install the extra: pip install ".[pettingzoo]"')
    from arena.game.pettingzoo.games import PettingZooGame

    return PettingZooGame(name.removeprefix(_PREFIX))
