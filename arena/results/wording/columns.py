"""A table's columns as text, which the terminal, the page and a notebook each draw."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Column(NamedTuple):
    header: str
    cells: Sequence[str]
    is_text: bool = False
    """Text may wrap. Numbers never do, and are set to the right."""
    is_optional: bool = False
    """Whether a terminal leaves it out, rather than split the table."""
    colors: Sequence[str] = ()
    """If there are any, a color's name or an empty text for each cell."""


def numbers(header: str, values: Iterable[float], form: str = ",") -> Column:
    return Column(header, [format(value, form) if value == value else "-" for value in values])
