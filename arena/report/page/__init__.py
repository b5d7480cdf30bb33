"""`report.html`: the whole run on one page, which needs no network and holds no seed."""

from math import inf

import jinja2

from arena.report.page import game_list, overview, sample
from arena.report.page.replays import Replays
from arena.results.layouts import layout_of
from arena.results.summary import Summary
from arena.text import counted

_MAX_BYTES = 4_800_000
# Drawing replays takes time, so a small field gets fewer than the bytes would allow.
_MOVES_A_PLAYER, _MAX_MOVES = 15_000, 450_000

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__name__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["fixed"] = lambda value, form: format(value, form) if value == value else "–"
_TEMPLATES.filters["counted"] = counted


def render(summary: Summary, more_moves: float = inf, replays: Replays | None = None) -> str:
    """Return the page, after adding up to `more_moves` to the `replays` of an earlier one."""
    run, layout, replays = summary.run, layout_of(summary), replays or Replays()
    games, data = game_list.packed(summary, layout.lists_last_games)
    context = {**overview.context(summary, layout), "data": data, "listed": len(games)}
    template = _TEMPLATES.get_template("report.html")
    without_replays = template.render(context, chunks=[], replayed=0)
    room = _MAX_BYTES - len(without_replays.encode(errors="replace"))
    max_moves = min(_MOVES_A_PLAYER * len(run.spec.names), _MAX_MOVES, replays.moves + more_moves)
    replays.fill(run, sample.in_order(games, replays.games), room, max_moves)
    replayed = len(replays.games.intersection(game.game for game in games))
    return template.render(context, chunks=replays.chunks, replayed=replayed)
