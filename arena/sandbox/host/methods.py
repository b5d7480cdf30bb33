"""The strategy interface: methods that are recognized by name, and get arguments by name."""

import inspect
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import partial
from inspect import Parameter
from random import Random
from types import ModuleType
from typing import Any, NamedTuple

from arena.text import suggest

Method = Callable[[Any, Random], Any]
_ARGUMENTS = {
    "choose_move": ["view", "rng", "time_limit", "time_left", "note", "rejected"],
    "game_over": ["view"],
}
_ONLY_BY_NAME = ("note", "rejected")
_MAX_WRAPPERS = 100


class _Call(NamedTuple):
    """The names of the arguments to pass."""

    positional: list[str]
    keywords: list[str]
    guessed: list[str]
    """The keywords that go into `**kwargs`, and that may be passed on to what refuses them."""


class Methods:
    """Binds the methods of each game's instance. A method of the class is inspected only once."""

    def __init__(
        self, time_limit: float, time_left: float | None, note: Callable[..., None]
    ) -> None:
        self._checked: dict[str, tuple[object, _Call]] = {}
        self.time_limit = time_limit
        self.time_left = time_left
        self.rejected: str | None = None
        self._note = note

    def bind(self, strategy: object, name: str) -> Method | None:
        """Return the method as a function of the view and `rng`, or `None` if there is none."""
        method: Any = getattr(strategy, name, None)
        if not callable(method):
            return None
        function = getattr(method, "__func__", None)
        if function is None or name not in self._checked or self._checked[name][0] is not function:
            owner, has_bank = type(strategy).__name__, self.time_left is not None
            self._checked[name] = function, _how_to_call(owner, name, method, has_bank)
        positional, keywords, guessed = self._checked[name][1]
        if positional == ["view", "rng"] and not keywords:
            return method  # type: ignore[no-any-return]

        def call(view: Any, rng: Random) -> Any:
            given = {
                "view": view,
                "rng": rng,
                "time_limit": self.time_limit,
                "time_left": self.time_left,
                "note": self._note,
                "rejected": self.rejected,
            }
            try:
                return method(
                    *[given[key] for key in positional], **{key: given[key] for key in keywords}
                )
            except TypeError as error:
                refused = [key for key in guessed if f"keyword argument '{key}'" in str(error)]
                if not refused:
                    raise
            keywords.remove(refused[0])
            guessed.remove(refused[0])
            return call(view, rng)

        return call


def no_choose_move(strategy: object) -> TypeError:
    from difflib import get_close_matches

    names = [name for name in dir(strategy) if not name.startswith("_")]
    near = get_close_matches("choose_move", names, n=1)
    hint = f'. Is "{near[0]}" meant to be one?' if near else ""
    if isinstance(strategy, ModuleType):
        return TypeError(
            f"the file has no function choose_move, and defines no class with that method{hint}"
            + ("" if near else '. To name a class that it imports or makes, write "file.py:Class"')
        )
    return TypeError(f"{type(strategy).__name__} has no choose_move method{hint}")


def unknown_param(strategy: Callable[..., object], params: Iterable[str]) -> str | None:
    """Name the first of these params that a class or a function does not take, as a reason."""
    kinds = _parameters(strategy)
    if {Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD} & set(kinds.values()):
        return None
    for name in params:
        if name not in kinds:
            supplied = [] if isinstance(strategy, type) else _ARGUMENTS["choose_move"]
            own = [key for key in kinds if key not in supplied]
            hint = suggest(name, own) if own else "It takes none."
            return f'takes no param "{name}". {hint}'
    return None


def plays(strategy: object, game: str, tags: Container[str]) -> bool:
    """Say whether a strategy, or its class, plays the game with that name and those tags."""
    patterns = getattr(strategy, "plays", "*")
    patterns = [patterns] if isinstance(patterns, str) else patterns
    return any(fnmatchcase(game, pattern) or pattern in tags for pattern in patterns)


def _how_to_call(owner: str, name: str, method: Callable[..., Any], has_bank: bool) -> _Call:
    allowed, call = _ARGUMENTS[name], _Call([], [], [])
    kinds = _parameters(method, follow_wrapped=False)
    if not kinds.keys() <= set(allowed):  # A wrapper that names its arguments knows best.
        kinds = _parameters(method)
    bound, by_position = _bound_by_partial(method, allowed), True
    for key, kind in kinds.items():
        if kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD):
            continue
        if key in bound:
            by_position = False
        elif key in allowed:
            is_positional = by_position and kind is not Parameter.KEYWORD_ONLY
            (call.positional if is_positional else call.keywords).append(key)
        else:
            hint = "Indent it into its class." if key == "self" else suggest(key, allowed)
            raise TypeError(f'{owner}.{name} takes "{key}", which is not on offer. {hint}')

    takes_args = Parameter.VAR_POSITIONAL in kinds.values()
    takes_kwargs = Parameter.VAR_KEYWORD in kinds.values()
    if takes_args or takes_kwargs:
        # Without a bank, `time_left` is given only to a function that names it.
        by_name = _ONLY_BY_NAME if has_bank else (*_ONLY_BY_NAME, "time_left")
        offered = [key for key in allowed if key not in by_name]
        # A decorator without `functools.wraps` hides which arguments its function wants.
        wrapped = _wrapped_parameters(method, name, offered) if takes_args else None
        guessed = dict.fromkeys(offered if takes_kwargs else offered[:2])
        wanted = guessed if wrapped is None else wrapped
        by_position = wrapped is not None or not takes_kwargs
        for key, wanted_as in wanted.items():
            if key not in allowed:  # The decorator supplies it, so the positions are unknown.
                by_position = not takes_kwargs
            elif key not in [*call.positional, *call.keywords, *bound]:
                is_positional = by_position and wanted_as is not Parameter.KEYWORD_ONLY
                (call.positional if is_positional else call.keywords).append(key)
                if not is_positional:
                    call.guessed.append(key)
    return call


def _bound_by_partial(method: Callable[..., Any], allowed: list[str]) -> set[str]:
    """Name what a `partial` supplies. Elsewhere, an unknown name with a default is a typo."""
    if not isinstance(method, partial):
        return set()
    parameters = inspect.signature(method).parameters.values()
    with_defaults = {found.name for found in parameters if found.default is not found.empty}
    return set(method.keywords) | (with_defaults - set(allowed))


def _parameters(function: Callable[..., Any], follow_wrapped: bool = True) -> dict[str, object]:
    """Map a callable's parameters to their kinds."""
    try:
        signature = inspect.signature(function, follow_wrapped=follow_wrapped)
    except ValueError:  # It is compiled, and does not tell.
        return {"args": Parameter.VAR_POSITIONAL}
    return {key: found.kind for key, found in signature.parameters.items()}


def _wrapped_parameters(method: object, name: str, offered: list[str]) -> dict[str, object] | None:
    """Find the function that a wrapper holds, and return its parameters other than `self`."""
    held, found = [method], []
    for wrapper in held:
        if len(held) > _MAX_WRAPPERS:
            break
        for item in _held_by(wrapper):
            if callable(item) and not isinstance(item, type) and all(item is not h for h in held):
                held.append(item)
                kinds = _parameters(item)
                is_named = getattr(item, "__name__", "") == name
                if Parameter.VAR_POSITIONAL not in kinds.values() and (is_named or "view" in kinds):
                    found.append((is_named, kinds))
    if not found:
        return None
    kinds = max(found, key=lambda candidate: candidate[0])[1]
    if Parameter.VAR_KEYWORD in kinds.values():
        kinds |= {key: Parameter.KEYWORD_ONLY for key in offered if key not in kinds}
    return {key: kind for key, kind in kinds.items() if key not in ("self", "cls")}


def _held_by(wrapper: object) -> Iterator[object]:
    yield from (getattr(wrapper, "__func__", None), getattr(wrapper, "func", None))
    for cell in getattr(wrapper, "__closure__", None) or ():
        with suppress(ValueError):  # The cell is empty.
            yield cell.cell_contents
    yield from getattr(wrapper, "__dict__", {}).values()
