"""The pages' templates, in which all text is escaped, and the data that is packed into them."""

import gzip
import re
import unicodedata
from base64 import b64encode
from functools import cache
from typing import Any

import jinja2

from arena.game.colors import named_by_seats, own_colors
from arena.referee.values import to_json
from arena.results.storage.saved_run import SavedRun
from arena.text import counted, listed

_PALETTE = ("red", "blue", "green", "purple", "brown", "teal", "olive", "pink")
"""The style sheet has a shade of each for a light page, and one for a dark page."""


@jinja2.pass_context
def _isolated(context: jinja2.runtime.Context, value: object) -> object:
    """Keep a name that reads from right to left from reordering the numbers beside it.

    A name that stands alone has an element of its own, which the style sheet isolates.
    """
    names = context["right_to_left"]
    if not names or type(value) is not str or value in names:
        return value
    return re.sub("|".join(map(re.escape, names)), "\u2068\\g<0>\u2069", value)


@cache
def _source(name: str) -> str:
    """Return a style sheet or a script as it is, which is quicker than including it."""
    return _LOADER.get_source(TEMPLATES, name)[0]


_LOADER = jinja2.PackageLoader("arena.report.page")
TEMPLATES = jinja2.Environment(
    loader=_LOADER,
    autoescape=True,
    finalize=_isolated,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals["source"] = _source
TEMPLATES.filters["fixed"] = lambda value, form: format(value, form) if value == value else "–"
TEMPLATES.filters |= {"counted": counted, "listed": listed}


def names_and_colors(run: SavedRun) -> dict[str, Any]:
    """Return the names to isolate and the seats' colors, for both the templates and the scripts."""
    names = [run.spec.name, *(player.name for player in run.spec.players)]
    return {
        "right_to_left": sorted(filter(_reads_right_to_left, names), key=len, reverse=True),
        "colors": _seat_colors(run),
    }


def _reads_right_to_left(name: str) -> bool:
    return any(unicodedata.bidirectional(letter) in ("R", "AL", "AN") for letter in name)


def _seat_colors(run: SavedRun) -> list[str]:
    if colors := own_colors(run.game):
        return list(colors)
    names = named_by_seats(run.spec.seats) or _PALETTE[: len(run.spec.seats)]
    return [f"var(--{name})" if name in _PALETTE else name for name in names]


def pack(value: object) -> str:
    """Return JSON, gzipped, in Base64. That has no character that could end a script element."""
    return b64encode(gzip.compress(to_json(value).encode(), compresslevel=4, mtime=0)).decode()
