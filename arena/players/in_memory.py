"""A class, instance or function as a player. Its process gets it pickled by value."""

import io
import sys
import sysconfig
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle

from arena.errors import InputError
from arena.players import installed
from arena.players.fingerprint import CACHED_FUNCTION, fingerprint
from arena.players.naming import safe_name
from arena.players.player import PlayerSpec, Runnable
from arena.sandbox.host.functions import name_of
from arena.sandbox.host.source import Source, cached_again
from arena.sandbox.interpreter import site_packages
from arena.text import describe_error


def from_object(given: object, home: Path, importable: Collection[str]) -> Runnable:
    """`importable` names the top-level modules that the player's process is given anyway."""
    name = name_of(given)
    if not (hasattr(given, "choose_move") or isinstance(given, type | FunctionType)):
        raise InputError(
            'a player is text, such as "bayes" or "bot.py:Bot", a choose_move function, or a class '
            f"or an instance with that method. This is a value of type {name}."
        )
    pickled, code_hash = by_value(given, name, importable)
    source = Source("", str(home), installed.built_ins(), pickled=pickled)
    return Runnable(safe_name(name), PlayerSpec(), code_hash=code_hash, source=source)


def by_value(given: object, name: str, importable: Collection[str]) -> tuple[bytes, str]:
    """Return the pickle of a player or a game, and the hash of its code."""
    modules = list(_own_modules({"arena", "arena_strategies", *importable}))
    names = {"__main__", None, *(module.__name__ for module in modules)}
    stream = io.BytesIO()
    try:
        with _pickling_by_value(modules):
            _Pickler(stream, names).dump(given)
            code_hash = fingerprint(given, names)
    except Exception as error:
        raise InputError(
            f"{name} cannot be sent to another process: {describe_error(error)}. Give a "
            "class that makes such a value in __init__, or save it in a file and name that."
        ) from None
    return stream.getvalue(), code_hash


@contextmanager
def _pickling_by_value(modules: Iterable[ModuleType]) -> Iterator[None]:
    already = cloudpickle.list_registry_pickle_by_value()
    with ExitStack() as registered:
        for module in modules:
            if module.__name__ not in already:
                cloudpickle.register_pickle_by_value(module)
                registered.callback(cloudpickle.unregister_pickle_by_value, module)
        yield


def _own_modules(importable: Collection[str]) -> Iterator[ModuleType]:
    """Yield the user's own modules. They are sent as they are in memory, and not as on disk."""
    libraries = (sysconfig.get_path("stdlib"), *site_packages())
    for name, module in list(sys.modules.items()):
        if type(module) is ModuleType and module.__name__ == name:
            file = str(vars(module).get("__file__"))
            is_library = file.startswith(libraries) or name.partition(".")[0] in importable
            if file.endswith(".py") and not is_library:
                yield module


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles cached functions by value, since the child cannot import a notebook's by name."""

    def __init__(self, stream: io.BytesIO, own_modules: Collection[str | None]) -> None:
        super().__init__(stream)
        self._own = own_modules

    def reducer_override(self, value: Any) -> Any:
        if type(value) is CACHED_FUNCTION and value.__module__ in self._own:
            return cached_again, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)
