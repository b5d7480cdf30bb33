"""The hooks for organizers' plugins, which are trusted and run outside the sandbox."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import metadata
from importlib.metadata import Distribution, EntryPoint
from traceback import walk_tb
from typing import TYPE_CHECKING, Any

import pluggy

from arena.errors import ArenaError
from arena.text import describe_error

if TYPE_CHECKING:
    from arena.game import Game, SimpleGame
    from arena.referee.record import Record
    from arena.results.frames import Results

GROUP = "arena.plugins"
hookimpl = pluggy.HookimplMarker("arena")
_hookspec = pluggy.HookspecMarker("arena")


class _Specs:
    @_hookspec
    def arena_game_names(self) -> list[str] | None:
        """Return the names of the games that the plugin offers."""

    @_hookspec(firstresult=True)
    def arena_game(self, name: str) -> "Game | type[SimpleGame] | None":
        """Return the game of that name, or `None`. A `ValueError` refuses it with a reason."""

    @_hookspec
    def arena_game_finished(self, record: "Record") -> None:
        """Called in the main process once a game is stored."""

    @_hookspec
    def arena_run_finished(self, results: "Results") -> None:
        """Called after the reports are written."""


@cache
def manager() -> pluggy.PluginManager:
    """Load the installed plugins.

    Pluggy's own loader would skip a repeated name in silence, and not say which plugin failed.
    """
    plugins = pluggy.PluginManager("arena")
    plugins.add_hookspecs(_Specs)
    for name, (_, point) in installed().items():
        try:
            plugin = point.load()
            plugins.register(plugin() if isinstance(plugin, type) else plugin, name)
            plugins.check_pending()
        except Exception as error:
            raise ArenaError(
                f"The plugin {name} cannot be loaded: {describe_error(error)}"
            ) from error
    return plugins


def installed() -> dict[str, tuple[Distribution, EntryPoint]]:
    """Map the name of each plugin to its package and entry point."""
    return {
        f"{package.name}/{point.name}": (package, point) for package, point in entry_points(GROUP)
    }


def call(hook: str, **arguments: Any) -> Any:
    caller = getattr(manager().hook, hook)
    with plugin_errors(hook):
        return caller(**arguments)


@contextmanager
def plugin_errors(hook: str) -> Iterator[None]:
    """Name the plugin whose implementation of `hook` raises."""
    try:
        yield
    except Exception as error:
        name = _failing_plugin(getattr(manager().hook, hook), error)
        raise ArenaError(f"The plugin {name} failed in {hook}: {describe_error(error)}") from error


def _failing_plugin(caller: pluggy.HookCaller, error: Exception) -> str:
    plugins = {
        getattr(found.function, "__code__", None): found.plugin_name
        for found in caller.get_hookimpls()
    }
    running = [frame.f_code for frame, _ in walk_tb(error.__traceback__)]
    involved = [plugins[code] for code in running if code in plugins]
    return involved[-1] if involved else " or ".join(plugins.values())


def entry_points(
    group: str, distributions: Iterable[Distribution] | None = None
) -> list[tuple[Distribution, EntryPoint]]:
    """Return a group's entry points in these packages, or in all that are installed."""
    found: dict[tuple[str, str], tuple[Distribution, EntryPoint]] = {}
    for package in metadata.distributions() if distributions is None else distributions:
        with suppress(Exception):  # One package's damaged metadata must not hide the others.
            for point in package.entry_points.select(group=group):
                # Of two copies, the first on sys.path is the one in use.
                key = package.name.lower().replace("_", "-"), point.name
                found.setdefault(key, (package, point))
    return list(found.values())
