"""`report.html`: the whole run on one page, which needs no network and holds no seed."""

from collections.abc import Sequence
from math import inf

from arena.report.page import game_list, overview, sample
from arena.report.page.file_names import FileNames
from arena.report.page.history import Entry, movement, plot
from arena.report.page.replays import Replays
from arena.report.page.templating import TEMPLATES
from arena.results.summary import Summary
from arena.results.wording.format_layouts import layout_of

_MAX_BYTES = 4_800_000
# Drawing replays takes time, so a small field gets fewer than the bytes would allow.
_MOVES_A_PLAYER, _MAX_MOVES = 15_000, 450_000


def render(
    summary: Summary,
    more_moves: float = inf,
    replays: Replays | None = None,
    *,
    history: Sequence[Entry] = (),
    notice: str = "",
    downloads: Sequence[str] = (),
) -> str:
    """Return the page, after adding up to `more_moves` to the `replays` of an earlier one.

    A published page links to the `downloads` beside it, and a ladder's shows its `history`
    under a `notice`.
    """
    run, layout, file_names = summary.run, layout_of(summary), FileNames(summary.run.spec.players)
    replays, ranking = replays or Replays(file_names), summary.standings["player"].tolist()
    about = {"pairs": game_list.pairs(summary)}
    games, data = game_list.packed(run, ranking, about, file_names, layout.lists_last_games)
    context = overview.context(summary, layout, file_names)
    context |= {"data": data, "listed": len(games), "downloads": downloads}
    context |= {"history": None, "notice": notice}
    if history and run.count:  # With no games, nobody has a place to plot.
        context["history"] = plot(history)
        context["columns"].insert(0, movement(history, ranking))
    template = TEMPLATES.get_template("report.html")
    without_replays = template.render(context, chunks=[], replayed=0)
    room = _MAX_BYTES - len(without_replays.encode(errors="replace"))
    max_moves = min(_MOVES_A_PLAYER * len(run.spec.names), _MAX_MOVES, replays.moves + more_moves)
    replays.fill(run, sample.in_order(games, replays.games), room, max_moves)
    replayed = len(replays.games.intersection(game.game for game in games))
    return template.render(context, chunks=replays.chunks, replayed=replayed)
