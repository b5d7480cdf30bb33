"""Giving each player a harmless name of its own."""

from collections.abc import Container, Iterable, Mapping
from itertools import chain, count

from arena.text import FORMULA_STARTS, one_line


def safe_name(name: str) -> str:
    """The name is untrusted input, so a bad one is cleaned up and does not stop the run."""
    return one_line(name, 100).lstrip("".join(FORMULA_STARTS) + " ") or "unnamed"


def spelled_params(params: Mapping[str, object]) -> str:
    """Return params as a PLAYER has them between its brackets."""
    return ", ".join(f"{key}={value!r}" for key, value in params.items())


def distinct_names(names: Iterable[str]) -> list[str]:
    """Number the names that repeat: `a`, `a (2)`, `a (3)`."""
    distinct: list[str] = []
    for name in names:
        distinct.append(free_name(name, distinct))
    return distinct


def free_name(name: str, taken: Container[str]) -> str:
    names = chain([name], (f"{name} ({number})" for number in count(2)))
    return next(candidate for candidate in names if candidate not in taken)
