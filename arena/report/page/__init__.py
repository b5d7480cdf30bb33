"""`report.html`: the whole run on one page, which needs no network and holds no seed."""

from collections.abc import Sequence
from datetime import UTC, datetime
from math import inf

from arena.report.page import game_list, leaderboard, overview, sample, show
from arena.report.page.file_names import FileNames
from arena.report.page.history import Entry, movement, plot
from arena.report.page.replays import Replays
from arena.report.page.templating import TEMPLATES, names_and_colors
from arena.results.summary import Summary
from arena.results.wording.format_layouts import layout_of

_MAX_BYTES = 4_800_000
# Drawing replays takes time, so a small field gets fewer than the bytes would allow.
_MOVES_A_PLAYER, _MAX_MOVES = 15_000, 450_000


def render(
    summary: Summary,
    more_moves: float = inf,
    live_replays: Replays | None = None,
    *,
    is_stopped: bool = False,
    history: Sequence[Entry] = (),
    notice: str = "",
    downloads: Sequence[str] = (),
) -> str:
    """Return the page, with replays of up to `more_moves` and of the show's games.

    A run in play adds those to its `live_replays`. Only the run itself knows that it
    `is_stopped`. A published page links to the `downloads` beside it, and a ladder's shows its
    `history` under a `notice`.
    """
    run, layout, file_names = summary.run, layout_of(summary), FileNames(summary.run.spec.players)
    replays, ranking = live_replays or Replays(file_names), leaderboard.rows(summary, layout)
    names, presented = [row.player for row in ranking], show.of(run, layout, ranking)
    shared = names_and_colors(run)
    games, data = game_list.packed(
        run,
        names,
        {**shared, "pairs": game_list.pairs(summary)},
        file_names,
        last_first=layout.lists_last_games,
        wanted=presented.games,
        with_ids=bool(downloads),
    )
    has_history = history and run.count  # With no games, nobody has a place to plot.
    context = shared | overview.context(summary, layout, file_names)
    context |= {
        "ranking": ranking,
        "podium": leaderboard.podium(ranking),
        "show": presented,
        "history": plot(history) if has_history else None,
        "movement": movement(history, names) if has_history else None,
        "notice": notice,
        "downloads": downloads,
        "is_live": live_replays is not None,
        "is_stopped": is_stopped,
        "written": datetime.now(UTC),
        "data": data,
        "listed": len(games),
    }
    template = TEMPLATES.get_template("report.html")
    without_replays = template.render(context, chunks=[], replayed=0)
    room = _MAX_BYTES - len(without_replays.encode(errors="replace"))
    max_moves = min(_MOVES_A_PLAYER * len(run.spec.names), _MAX_MOVES, replays.moves + more_moves)
    replays.fill(run, presented.games, room, inf)
    replays.fill(run, sample.in_order(games, replays.games), room, max_moves)
    replayed = len(replays.games.intersection(game.game for game in games))
    return template.render(context, chunks=replays.chunks, replayed=replayed)
