"""The values that each param may take."""

import ast
from collections.abc import Iterable, Mapping
from contextlib import suppress
from math import isfinite
from numbers import Integral, Real
from typing import Any, NamedTuple

from arena.errors import InputError, Mistakes, error_prefix
from arena.text import one_line
from arena.tournament.config import values

_LARGEST = 1e15  # Up to here, a float holds every whole number.
_WORDS = {"true": True, "false": False}


class Range(NamedTuple):
    """Both ends are included. If both are integers, so are its values."""

    low: float
    high: float

    @property
    def is_whole(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)

    def coordinates(self, value: Any) -> list[float]:
        return [(value - self.low) / (self.high - self.low)]


class Choices(NamedTuple):
    options: tuple[Any, ...]

    def coordinates(self, value: Any) -> list[float]:
        """Choices have no order, so any two are as far apart as the ends of a range."""
        return [0.5**0.5 if repr(option) == repr(value) else 0.0 for option in self.options]


Space = Mapping[str, Range | Choices]


def parse_params(texts: Iterable[str]) -> dict[str, object]:
    """Read `NAME=LOW:HIGH` and `NAME=a,b,c` as the tuples and lists that `checked_space` takes."""
    given: dict[str, object] = {}
    for text in texts:
        name, _, spelled = (part.strip() for part in text.partition("="))
        ends, choices = ([_literal(word) for word in spelled.split(mark)] for mark in ":,")
        if name in given:
            raise InputError(f"--param {one_line(name)} is given twice.")
        if len(ends) == 2 and all(map(_is_number, ends)):
            given[name] = tuple(ends)
        elif len(choices) > 1 and "" not in choices and not _is_misspelled_range(spelled):
            given[name] = choices
        else:
            raise InputError(
                f"--param {one_line(text)}: write a range, as in threshold=0.3:0.7, or choices, as "
                "in mode=fast,deep."
            )
    return given


def _is_misspelled_range(spelled: str) -> bool:
    """`0,3:0,7` and `[0.3,0.7]` would otherwise be read as choices of text."""
    has_decimal_commas = ":" in spelled and not spelled.strip("0123456789+-.,: ")
    return has_decimal_commas or spelled.startswith(("[", "(", "{"))


def _literal(word: str) -> object:
    word = word.strip()
    with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return ast.literal_eval(word)
    return _WORDS.get(word, word)


def checked_space(given: object) -> Space:
    if not isinstance(given, Mapping) or not given:
        raise InputError(
            'tune needs params to search, such as {"threshold": (0.3, 0.7), "mode": ["a", "b"]}.'
        )
    space, mistakes = {}, Mistakes()
    for name, wanted in given.items():
        with mistakes.collected(), error_prefix(f'the param "{one_line(str(name))}"'):
            if not (isinstance(name, str) and name.isidentifier()):
                raise InputError("that cannot be the name of an argument.")
            space[name] = _range(wanted) if isinstance(wanted, tuple) else _choices(wanted)
    mistakes.raise_any()
    return space


def _range(ends: tuple[Any, ...]) -> Range:
    if len(ends) != 2 or not all(map(_is_number, ends)):
        raise InputError("a tuple is a range of two numbers. Give choices as a list.")
    if not all(abs(end) <= _LARGEST and isfinite(end) for end in ends):
        raise InputError(f"its range must be within the limit of {_LARGEST:.0e} from zero.")
    low, high = map(int if all(isinstance(end, Integral) for end in ends) else float, ends)
    if low > high:
        raise InputError(f"its range from {low} to {high} is reversed. Put the lower end first.")
    if low == high:
        raise InputError("its range has one value. Give a fixed param with the player instead.")
    return Range(low, high)


def _choices(wanted: object) -> Choices:
    if not isinstance(wanted, list | range):
        raise InputError("give a range as a tuple, such as (0.3, 0.7), or choices as a list.")
    try:
        options = values.params({"options": list(wanted)})["options"]
    except ValueError as error:
        raise InputError(f"its choices {error}.") from None
    distinct = tuple({repr(option): option for option in options}.values())
    if len(distinct) < 2:
        raise InputError("it needs at least two different choices.")
    return Choices(distinct)


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
