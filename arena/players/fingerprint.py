"""A hash of a class or an instance that is the same whenever its code and values are.

Its pickle is not: that has file names, line numbers, a random id for each class, and sets in the
order of this process's hash seed.
"""

import dis
import hashlib
import io
from collections.abc import Container, Iterator
from functools import lru_cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

CACHED_FUNCTION = type(lru_cache(len))
# What Python, pickling and `abc` keep in a class.
_BOOKKEEPING = {
    "__dict__",
    "__firstlineno__",
    "__module__",
    "__slotnames__",
    "__static_attributes__",
    "__weakref__",
    "_abc_impl",
}


def fingerprint(value: object, own_modules: Container[str | None]) -> str:
    """Whatever comes from other modules than these counts by its name alone."""
    return f"{_digest(value, own_modules, {}):064x}"


def _digest(value: object, own: Container[str | None], known: dict[int, tuple[object, int]]) -> int:
    stream = io.BytesIO()
    _Hasher(stream, own, known).dump(value)
    return int.from_bytes(hashlib.sha256(stream.getvalue()).digest())


class _Hasher(cloudpickle.Pickler):  # type: ignore[misc]
    """Writes a number in place of each value whose own pickle would vary."""

    def __init__(
        self, stream: io.BytesIO, own: Container[str | None], known: dict[int, tuple[object, int]]
    ) -> None:
        super().__init__(stream)
        self._own, self._known = own, known

    def persistent_id(self, value: Any) -> int | None:
        if type(value) is str:  # A pickle would vary with which equal strings are one object.
            return int.from_bytes(hashlib.sha256(value.encode(errors="surrogatepass")).digest())
        if id(value) not in self._known:
            if (parts := self._parts(value)) is None:
                return None
            self._known[id(value)] = value, 0  # It may refer to itself.
            self._known[id(value)] = value, _digest(parts, self._own, self._known)
        return self._known[id(value)][1]

    def _parts(self, value: Any) -> list[object] | None:
        if type(value) in (set, frozenset):
            return [*sorted(_digest(item, self._own, self._known) for item in value)]
        if isinstance(value, CodeType):
            return [value.co_code, *value.co_consts, *value.co_names, *value.co_varnames]
        if isinstance(value, ModuleType) and value.__name__ in self._own:
            return [item for item in vars(value).items() if not item[0].startswith("__")]
        is_code = isinstance(value, type | FunctionType | CACHED_FUNCTION)
        if not is_code or value.__module__ not in self._own:
            return None
        if isinstance(value, type):
            members = (item for item in vars(value).items() if item[0] not in _BOOKKEEPING)
            return [value.__name__, *value.__bases__, *members]
        if not isinstance(value, FunctionType):
            return [value.__wrapped__]
        scope = value.__globals__
        used = [(name, scope[name]) for name in _names(value.__code__) if name in scope]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, value.__closure__, used]


def _names(code: CodeType) -> Iterator[str]:
    """Yield the globals that code may read. Its attributes' names do not count."""
    yield from (each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
