"""Errors that name the line of a simple game, and the rules for how its class is declared."""

import inspect
from difflib import get_close_matches
from typing import Any

from arena.errors import GameError
from arena.game.places import place_of
from arena.game.simple.base import SimpleGame
from arena.game.views import odd_type
from arena.text import one_line

_PLAIN = "None, booleans, numbers, text, and lists, tuples or dicts of those"
_CONVERSIONS = {
    "set": "sorted(...) makes a list of a set",
    "frozenset": "sorted(...) makes a list of a set",
    "random": "keep rng itself, and no other generator",
    "tolist": ".tolist() converts NumPy's values",
    "_fields": "tuple(...) converts a named tuple",
    "_value_": ".value converts an enum",
    "items": "dict(...) converts another kind of mapping",
}


def mistake(definition: type, member: str, text: str) -> GameError:
    """Return the error for a mistake in a method, or in the class if it has no such method."""
    return GameError(f"{place_of(definition, member)}: {text}")


def shown(value: object) -> str:
    return one_line(repr(value), 60)


def not_plain(value: Any) -> str:
    """Say what is wrong with a value, in words that follow "has"."""
    kind = odd_type(value)
    cures = (cure for key, cure in _CONVERSIONS.items() if key in (kind.__name__, *dir(kind)))
    cure = next(cures, "")
    return (
        f"a value of type {kind.__name__}, which is not plain data. Use only {_PLAIN}"
        f"{cure and f'; {cure}'}."
    )


def check_class(definition: type[SimpleGame]) -> None:
    """Raise if a method is missing, or cannot be called as Arena will call it."""
    name, has_view = definition.__name__, hasattr(definition, "view")
    if definition.perfect_information and has_view:
        text = (
            f"{name} has both view(seat) and perfect_information = True, which shows everything. "
            "If the game has secrets, remove perfect_information. Otherwise remove view."
        )
        raise mistake(definition, "view", text)
    if not (definition.perfect_information or has_view):
        text = (
            f"{name} does not say what a player may see. If the game has no secrets, add the line "
            "perfect_information = True to the class. Otherwise add a method view(self, seat) "
            "that returns a dict of what that seat may know."
        )
        raise mistake(definition, "", text)
    own_slots = (
        vars(base).get("__slots__") for base in definition.__mro__ if base is not SimpleGame
    )
    if definition.perfect_information and any(own_slots):
        text = "the view and view.state() cannot have attributes in __slots__. Remove that line."
        raise mistake(definition, "", text)
    calls = {"__init__": ["rng"], "legal_moves": [], "play": ["move"], "scores": []}
    if definition.simultaneous:
        calls |= {"legal_moves": ["seat"], "play": ["moves"]}
    calls |= {method: ["seat"] for method in ("view", "picture") if hasattr(definition, method)}
    for method, arguments in calls.items():
        _check_method(definition, method, ["self", *arguments])


def _check_method(definition: type, method: str, arguments: list[str]) -> None:
    wanted, function = f"def {method}({', '.join(arguments)})", getattr(definition, method, None)
    if not callable(function):
        own = [name for name in vars(definition) if callable(getattr(definition, name))]
        near = get_close_matches(method, own, n=1)
        hint = f' Did you call it "{near[0]}"?' if near else ""
        raise mistake(definition, method, f"{definition.__name__} needs a method: {wanted}.{hint}")
    try:
        inspect.signature(function).bind(*arguments)
    except TypeError:
        hint = ""
        if method == "__init__":
            hint = " Any further arguments are its rules, and need defaults, as in size=8."
        elif method == "legal_moves" and len(arguments) == 1:
            hint = (
                " The seat to move is self.to_move. If all move at once, set simultaneous = True."
            )
        raise mistake(definition, method, f"this must be {wanted}.{hint}") from None
