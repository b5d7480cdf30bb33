"""What each format's reports show. The terminal, the page and a notebook draw the same `Layout`."""

from collections.abc import Callable
from typing import Any

from arena.results.summary import Summary
from arena.results.wording import caveats
from arena.results.wording.layouts import adaptive, combined, excerpt, knockout, round_robin, swiss
from arena.results.wording.layouts.base import Layout
from arena.tournament.formats.adaptive import Adaptive
from arena.tournament.formats.base import Format
from arena.tournament.formats.combined import Combined
from arena.tournament.formats.duel import DuelFormat
from arena.tournament.formats.excerpt import Excerpt
from arena.tournament.formats.gauntlet import Gauntlet
from arena.tournament.formats.knockout import Knockout
from arena.tournament.formats.round_robin import RoundRobin
from arena.tournament.formats.single_game import SingleGame
from arena.tournament.formats.swiss import Swiss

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
