"""The page of one author's feedback: a player's record, its games with its output, and its log."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from arena.report.page import game_list, sample
from arena.report.page.file_names import FileNames
from arena.report.page.replays import Replays
from arena.report.page.templating import TEMPLATES, names_and_colors
from arena.results.storage.logs import Logs, log_paths
from arena.results.storage.saved_run import Outcome, SavedRun
from arena.sandbox.output import CAPPED

_MAX_MOVES, _MAX_REPLAY_BYTES = 10_000, 1_000_000
_MAX_LOG_CHARACTERS = 20_000


class Feedback(NamedTuple):
    """What the whole run says of the player, as text."""

    status: str
    """As in grades.csv."""
    sentences: Sequence[str]
    figures: Sequence[tuple[str, str]]
    opponents: Sequence[tuple[str, str, str, str]]
    """Each one's name, the record against it, and both mean scores."""


def render(run: SavedRun, player: str, feedback: Feedback) -> str:
    """`run` has only the player's games and log."""
    names = [each.name for each in run.spec.players]
    logs, players = Logs(run.folder, names), sorted(names, key=lambda name: name != player)
    printed: dict[int, dict[int, str]] = defaultdict(lambda: defaultdict(str))
    for entry in logs.read(player):
        if entry.game:
            printed[entry.game][entry.ply or 0] += entry.text
    about = {
        **names_and_colors(run),
        "printed": printed,
        "capped_games": [n for n, texts in printed.items() if CAPPED in "".join(texts.values())],
        "is_log_capped": logs.is_capped(player),
    }
    games, data = game_list.packed(run, players, about, FileNames(), with_ids=True)
    replays = Replays(FileNames())
    replays.fill(run, _losses_first(games, player), _MAX_REPLAY_BYTES, _MAX_MOVES)

    forfeits = [row for row in run.forfeits() if row.player == player]
    first_forfeits = run.records_among(row.first_game for row in forfeits)
    log = logs.text(player)
    return TEMPLATES.get_template("feedback.html").render(
        about,
        name=run.spec.name,
        game=run.spec.conditions.game,
        player=player,
        players=players,
        feedback=feedback,
        forfeits=forfeits,
        forfeit_plies={
            record.game: forfeit.ply
            for record in first_forfeits
            for forfeit in record.forfeits
            if record.players[forfeit.seat] == player
        },
        stored=run.count,
        replayed=len(replays.games),
        log=log[:_MAX_LOG_CHARACTERS],
        is_log_cropped=len(log) > _MAX_LOG_CHARACTERS,
        log_file=log_paths(names)[player].as_posix(),
        data=data,
        chunks=replays.chunks,
    )


def _losses_first(games: Sequence[Outcome], player: str) -> Iterator[Outcome]:
    """An author learns most from a loss, and then from a draw."""
    by_points = defaultdict(list)
    for game in games:
        by_points[game.points[game.players.index(player)]].append(game)
    for points in sorted(by_points):
        yield from sample.in_order(by_points[points], ())
