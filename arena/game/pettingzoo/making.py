"""Making an environment from its module, with the rules as keywords."""

import inspect
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from types import ModuleType
from typing import Any

from pettingzoo import AECEnv

from arena.game.pettingzoo.finding import CLASSIC
from arena.game.views import is_plain


class Maker:
    """A module's `parallel_env` or `env`, with the keywords that it takes."""

    def __init__(self, module: ModuleType) -> None:
        self.module = module.__name__
        self._function = _function_of(module)
        own, passes_on = _keywords(self._function)
        self._keywords = own
        if passes_on:
            self._keywords = self._inner_keywords(module) | own
        # A function that passes keywords on may give them other defaults, which cannot be seen.
        known = self._keywords if self.module.startswith(CLASSIC) else own
        self.defaults = {
            key: value if key in known and is_plain(value) else None
            for key, value in self._keywords.items()
            if key != "render_mode"
        }
        """The rules. One that is `None` is left to the environment."""

    def make(self, rules: Mapping[str, Any], render_mode: str | None = None) -> Any:
        keywords = {key: value for key, value in rules.items() if value is not None}
        for key, value in keywords.items():
            if isinstance(value, list) and isinstance(self._keywords[key], tuple):
                keywords[key] = tuple(value)  # TOML and the store have no tuples.
        if "render_mode" in self._keywords:  # Its default might open a window.
            keywords["render_mode"] = render_mode
        with warnings.catch_warnings(action="ignore"):
            return self._function(**keywords)

    def text_mode(self, env: Any) -> str | None:
        """Return the render mode that gives text, if the environment has it."""
        modes = getattr(env, "metadata", {}).get("render_modes", ())
        return "ansi" if "ansi" in modes and "render_mode" in self._keywords else None

    def _inner_keywords(self, module: ModuleType) -> dict[str, Any]:
        """By PettingZoo's convention, `env(**kwargs)` hands them to the class `raw_env`."""
        inner = getattr(module, "raw_env", None)
        if not isinstance(inner, type):
            with suppress(Exception):  # It fails again when it is played, and says why.
                inner = type(self.make({}).unwrapped)
        found: dict[str, Any] = {}
        for function in getattr(inner, "__mro__", [inner] if callable(inner) else []):
            keywords, passes_on = _keywords(function)
            found = keywords | found
            if not passes_on:
                break
        return found


def _function_of(module: ModuleType) -> Callable[..., Any]:
    """Prefer `parallel_env`, since no seat can see another's pending move in it."""
    names = ["parallel_env", "env"]
    raw = getattr(module, "raw_env", None)
    is_in_turns = isinstance(raw, type) and issubclass(raw, AECEnv)
    if is_in_turns and not getattr(raw, "metadata", {}).get("is_parallelizable"):
        names.reverse()  # PettingZoo's wrapper would refuse it.
    for name in names:
        function: Callable[..., Any] | None = getattr(module, name, None)
        if callable(function):
            return function
    raise ValueError(f"the module {module.__name__} has no function env() or parallel_env().")


def _keywords(function: Callable[..., Any]) -> tuple[dict[str, Any], bool]:
    """Return a function's keywords with their defaults, and whether it takes any others."""
    parameters = inspect.signature(function).parameters.values()
    named = {
        each.name: None if each.default is each.empty else each.default
        for each in parameters
        if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
    }
    return named, any(each.kind == each.VAR_KEYWORD for each in parameters)
