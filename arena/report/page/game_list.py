"""What the page's script lists: each game's result, and each pair's record."""

import hashlib
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from arena.referee.record import Record
from arena.referee.values import to_json
from arena.report.page.file_names import FileNames
from arena.report.page.templating import pack
from arena.results.storage.saved_run import Outcome, SavedRun
from arena.results.summary import Summary
from arena.results.wording import verdict

_MAX_GAMES = 50_000
_MAX_PAIRS = 50_000
_MAX_BYTES = 2_000_000


def packed(
    run: SavedRun,
    players: Sequence[str],
    more: Mapping[str, Any],
    file_names: FileNames,
    *,
    last_first: bool = False,
    wanted: Sequence[Outcome] = (),
    with_ids: bool = False,
) -> tuple[list[Outcome], str]:
    """Return the games that there is room to list, and the script's data with `more` in it.

    A published page needs ids for its links, since its next edition numbers the games anew.
    """
    ranks = {name: rank for rank, name in enumerate(players)}
    about = {
        "excluded": file_names.hidden_in_exclusions(run.spec.exclusions),
        "seats": run.spec.seats,
        "stored": run.count,
        **more,
    }
    limit = _MAX_GAMES
    while True:
        games = _chosen(run, limit, last_first, wanted)
        ids = list(map(_id, run.records_among(game.game for game in games))) if with_ids else []
        rows = [_row(game, ranks, file_names) for game in sorted(games)]
        data = pack({**about, "games": rows, "ids": ids})
        if len(data) <= _MAX_BYTES or not games:
            return games, data
        limit = len(games) // 2  # Long reasons for forfeits, or many seats, have taken the room.


def _chosen(
    run: SavedRun, limit: int, last_first: bool, wanted: Sequence[Outcome]
) -> list[Outcome]:
    """If not all fit, the `wanted` games come first, and then forfeits in up to half the list."""
    games: dict[int, Outcome] = {}
    forfeits = run.outcomes(limit // 2 if run.count > limit else 0, last_first, forfeits_only=True)
    for game in chain(wanted, forfeits, run.outcomes(limit, last_first, forfeits_only=False)):
        if len(games) < limit:
            games.setdefault(game.game, game)
    return list(games.values())


def _id(record: Record) -> str:
    game = record.players, record.setup, record.moves, record.scores
    return hashlib.sha256(to_json(game).encode()).hexdigest()[:8]


def _row(game: Outcome, ranks: dict[str, int], file_names: FileNames) -> Sequence[Any]:
    players = [ranks[name] for name in game.players]
    forfeits = file_names.hidden_in_forfeits(game.players, game.forfeits)
    return game.game, game.moves, players, game.scores, game.points, forfeits


def pairs(summary: Summary) -> Sequence[Sequence[Any]] | None:
    """Return a row for each two who met, with the higher one's record and both mean scores."""
    if len(summary.met_pairs) > 2 * _MAX_PAIRS:
        return None
    ranks = {name: rank for rank, name in enumerate(summary.standings["player"])}
    form = verdict.score_format(summary)
    columns = ["player", "opponent", "wins", "draws", "losses", "mean_score", "mean_score_against"]
    rows = zip(*(summary.met_pairs[column].tolist() for column in columns), strict=True)
    return sorted(
        (ranks[one], ranks[other], wins, draws, losses, format(own, form), format(against, form))
        for one, other, wins, draws, losses, own, against in rows
        if ranks[one] < ranks[other]
    )
