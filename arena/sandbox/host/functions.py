"""A `choose_move` function as a strategy: it gets a class, so that all else treats it alike."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from arena.game import Termination
from arena.referee.seat import Cause, Forfeit
from arena.sandbox.host.methods import no_choose_move, unknown_param


def class_of_module(module: ModuleType) -> type:
    if not callable(function := getattr(module, "choose_move", None)):
        raise no_choose_move(module)
    return _class(name_of(module), function, module)


def adapted(adapt: Callable[[ModuleType], object], module: ModuleType) -> type:
    if isinstance(strategy := adapt(module), type):
        return strategy
    if not callable(strategy):
        raise TypeError(
            "the adapter must return a strategy class or a choose_move function, and returned a "
            f"value of type {type(strategy).__name__}"
        )
    return _class(name_of(module), strategy, strategy)


def strategy_factory(given: object, instance: Callable[[], object]) -> Callable[..., object]:
    """Return what makes a strategy out of a value in memory. `instance` serves if it is one."""
    if isinstance(given, ModuleType):
        return class_of_module(given)
    if isinstance(given, FunctionType):
        return _class(name_of(given), given, given)
    return given if isinstance(given, type) else instance


def name_of(given: object) -> str:
    if isinstance(given, ModuleType):
        file = Path(getattr(given, "__file__", None) or given.__name__)
        return file.parent.name if file.stem == "__init__" else file.stem
    return given.__name__ if isinstance(given, type | FunctionType) else type(given).__name__


def _class(name: str, function: Callable[..., Any], owner: object) -> type:
    """The `owner` may have `game_over` and `plays` too."""

    def __init__(self: Any, /, **params: Any) -> None:
        if params and (reason := unknown_param(function, params)):
            raise Forfeit(Termination.ERROR, reason, cause=Cause.UNKNOWN_PARAM)
        self.choose_move = partial(function, **params)
        self.game_over = getattr(owner, "game_over", None)

    return type(name, (), {"__init__": __init__, "plays": getattr(owner, "plays", "*")})
