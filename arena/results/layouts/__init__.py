"""What each format's reports show. The terminal, the page and a notebook draw the same `Layout`."""

from collections.abc import Callable
from typing import Any

from arena.formats.adaptive import Adaptive
from arena.formats.base import Format
from arena.formats.combined import Combined
from arena.formats.duel import DuelFormat
from arena.formats.excerpt import Excerpt
from arena.formats.gauntlet import Gauntlet
from arena.formats.knockout import Knockout
from arena.formats.round_robin import RoundRobin
from arena.formats.single_game import SingleGame
from arena.formats.swiss import Swiss
from arena.results import caveats
from arena.results.layouts import adaptive, combined, excerpt, knockout, round_robin, swiss
from arena.results.layouts.base import Layout
from arena.results.summary import Summary

_LAYOUTS: dict[type[Format], Callable[[Any, Summary], Layout]] = {
    RoundRobin: round_robin.layout,
    DuelFormat: round_robin.duel_layout,
    SingleGame: round_robin.layout,
    Gauntlet: round_robin.gauntlet_layout,
    Swiss: swiss.layout,
    Knockout: knockout.layout,
    Adaptive: adaptive.layout,
    Excerpt: excerpt.layout,
    Combined: combined.layout,
}


def layout_of(summary: Summary) -> Layout:
    kind = summary.run.spec.format
    layout = _LAYOUTS[type(kind)](kind, summary)
    return layout._replace(
        certainty=" ".join([layout.certainty, *caveats.sentences(summary)]).strip()
    )
