"""The strategy interface: a pluggy plugin whose methods are recognized by name."""

import inspect
from collections.abc import Callable
from fnmatch import fnmatchcase
from random import Random
from typing import Any, cast

import pluggy

from arena.text import suggest

Method = Callable[[Any, Random], Any]
_ARGUMENTS = {"choose_move": ["view", "rng", "time_limit"], "game_over": ["view"]}


class _ByName(pluggy.PluginManager):
    def parse_hookimpl_opts(self, plugin: object, name: str) -> pluggy.HookimplOpts | None:
        if name in _ARGUMENTS and inspect.isroutine(getattr(plugin, name)):
            return cast(pluggy.HookimplOpts, {})  # Pluggy fills in the defaults.
        return None


class Methods:
    """A strategy's methods, checked once and then bound to each game's instance."""

    def __init__(self, strategy: object) -> None:
        manager = _ByName("arena_strategy")
        manager.register(strategy, "strategy")
        owner = type(strategy).__name__
        self._parameters = {
            hook.name: _checked(f"{owner}.{hook.name}", found.function, _ARGUMENTS[hook.name])
            for hook in manager.get_hookcallers(strategy) or ()
            for found in hook.get_hookimpls()
        }
        if "choose_move" not in self._parameters:
            raise TypeError(f"{owner} has no choose_move method{_misspelling_hint(strategy)}")

    def bind(self, strategy: object, name: str, time_limit: float) -> Method | None:
        """Return the method as a function of the view and `rng`, or `None` if there is none.

        Pluggy's own caller is slower than the rest of a move, and passes no keyword arguments.
        """
        if name not in self._parameters:
            return None
        method: Callable[..., Any] = getattr(strategy, name)
        positional, keywords = self._parameters[name]
        if positional == ["view", "rng"] and not keywords:
            return method

        def call(view: Any, rng: Random) -> Any:
            given = {"view": view, "rng": rng, "time_limit": time_limit}
            return method(
                *[given[key] for key in positional], **{key: given[key] for key in keywords}
            )

        return call


def plays(strategy: object, game: str) -> bool:
    """Say whether a strategy, or its class, plays the game of that name."""
    patterns = getattr(strategy, "plays", "*")
    patterns = [patterns] if isinstance(patterns, str) else patterns
    return any(fnmatchcase(game, pattern) for pattern in patterns)


def _checked(
    label: str, method: Callable[..., Any], allowed: list[str]
) -> tuple[list[str], list[str]]:
    """Return the arguments to pass by position and by keyword.

    A pluggy hook specification would let `rgn=None` and keyword-only arguments pass.
    """
    positional: list[str] = []
    keywords: list[str] = []
    for name, parameter in inspect.signature(method).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            keywords += [key for key in allowed if key not in positional + keywords]
        elif name not in allowed:
            raise TypeError(
                f'{label} takes "{name}", which is not on offer. {suggest(name, allowed)}'
            )
        else:
            (keywords if parameter.kind is parameter.KEYWORD_ONLY else positional).append(name)
    return positional, keywords


def _misspelling_hint(strategy: object) -> str:
    from difflib import get_close_matches

    names = [name for name in dir(strategy) if not name.startswith("_")]
    near = get_close_matches("choose_move", names, n=1)
    return f'. Is "{near[0]}" meant to be one?' if near else ""
