"""Finding a game by name, and giving it its settings."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import metadata
from typing import Any, Protocol, cast

from arena.errors import ArenaError, GameError, InputError
from arena.game import ORDINALS, Game
from arena.game.places import explained, last_frame_in, place_of
from arena.referee import game_modules
from arena.referee.conditions import RANKINGS
from arena.referee.own_game import GameCode, as_game, defining_class
from arena.referee.plugins import hooks
from arena.referee.values import plain_teams, worst_score
from arena.text import describe_error, first_sentence, suggest

DEFAULT_GAME = "frogfinder"


def game_names() -> list[str]:
    return sorted({name for names in hooks.call("arena_game_names") for name in names})


class NamesAGame(Protocol):
    """A tournament's settings, or a run's conditions."""

    @property
    def game(self) -> str: ...

    @property
    def rules(self) -> Mapping[str, Any]: ...

    @property
    def game_code(self) -> GameCode | None: ...


def game_of(named: NamesAGame) -> Game:
    return find_game(named.game, named.rules, named.game_code)


def find_game(
    name: str, rules: Mapping[str, Any] | None = None, code: GameCode | None = None
) -> Game:
    """Return the game of that name, with these changes to its rules, ready to be played."""
    game = ready_to_play(name, offered_game(name, code), rules)
    if code and (observer := code.import_path(game.observer)) != game.observer:
        object.__setattr__(game, "observer", observer)  # The game may be a frozen dataclass.
    return game


def ready_to_play(name: str, game: Game, rules: Mapping[str, Any] | None) -> Game:
    with game_errors(name, game):
        try:
            game = game.with_rules({**game.rules, **(rules or {})})
        except ValueError as error:
            raise _refusal(name, f"{error}.") from None
        check_members(game)
    return game


def offered_game(name: str, code: GameCode | None = None) -> Game:
    """Return the game as its plugin or code offers it. It may be playable only with other rules."""
    if code:
        return code.game()
    try:
        game = hooks.call("arena_game", name=name)
    except ArenaError as error:
        if isinstance(error.__cause__, ValueError):
            raise _refusal(name, error.__cause__) from None
        raise
    if game is None:
        hint = suggest(name, game_names())
        if os.path.isfile(f"{name}.py"):  # noqa: PTH113  # Any length is fine.
            hint = f'Did you mean "{name}.py"?'
        raise InputError(f'no game "{name}" is installed. {hint}')
    return as_game(game)


def offering_plugin(name: str) -> str:
    """Return the name of the plugin whose game `offered_game` returns."""
    # Pluggy calls them from the last to the first.
    for plugin in reversed(hooks.manager().hook.arena_game.get_hookimpls()):
        if plugin.function(*[name for _ in plugin.argnames]) is not None:
            return plugin.plugin_name
    return ""


def _refusal(name: str, reason: object) -> InputError:
    return InputError(f'the game "{name}" cannot be played: {reason}')


def check_members(game: Game) -> None:
    """Raise `ValueError` if what a game declares about itself cannot be used."""
    if Game not in type(game).__mro__:
        raise ValueError("its class must be a subclass of arena.game.Game")
    seats = game.seats
    if not 2 <= len(seats) == len({s for s in seats if isinstance(s, str)}) <= len(ORDINALS):
        raise ValueError(f"seats must be 2 to {len(ORDINALS)} different names, not {seats!r}")
    if game.rank_by not in RANKINGS:
        raise ValueError(f'rank_by must be "wins" or "score", not {game.rank_by!r}')
    worst_score(game)
    plain_teams(game.teams, len(seats))


def is_built_in(name: str) -> bool:
    """Say whether the game of that name is Arena's own, and not another package's."""
    return defining_class(offered_game(name)).__module__.partition(".")[0] == "arena"


@contextmanager
def game_errors(name: str, game: Game, where: str = "") -> Iterator[None]:
    """Turn a bug in a game into an `ArenaError` that names the game and its code."""
    try:
        yield
    except ArenaError:
        raise
    except Exception as error:
        definition = defining_class(game)
        module = definition.__module__
        if isinstance(error, OSError) and not last_frame_in(module, error):
            raise
        if is_in_one_file(game):
            plain = f"{place_of(definition)}: the game failed{where}: {describe_error(error)}"
            raise GameError(explained(module, error, where) or plain) from error
        raise ArenaError(
            f"The game {name} (from the plugin module {module}) failed{where}: "
            f"{describe_error(error)}"
        ) from error


def is_in_one_file(game: Game) -> bool:
    """Say whether it is a `SimpleGame`, or a `Game` from a file. Their errors name the line."""
    definition = defining_class(game)
    return definition is not type(game) or definition.__module__.startswith(game_modules.PREFIX)


def summary(name: str) -> str:
    """Return the start of the docstring of a game's own class, if it has one and loads."""
    try:
        return first_sentence(defining_class(offered_game(name)).__doc__)
    except ArenaError:
        return ""


def providers() -> list[tuple[str, metadata.Distribution]]:
    """Return each game's name with the package that offers it."""
    packages = {name: package for name, (package, _) in hooks.installed().items()}
    offered: dict[str, metadata.Distribution] = {}
    for plugin in hooks.manager().hook.arena_game_names.get_hookimpls():
        if package := packages.get(plugin.plugin_name):
            with hooks.plugin_errors("arena_game_names"):
                offered |= dict.fromkeys(cast(list[str], plugin.function() or []), package)
    return sorted(offered.items())
