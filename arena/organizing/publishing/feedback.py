"""Each author's folder: a run with only that player's games and log, and a page about it."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from arena.organizing.publishing.grades import Grades
from arena.organizing.publishing.projection import Projection, save
from arena.organizing.publishing.publication import entrants
from arena.report import files
from arena.report.page import feedback as page
from arena.results.storage.logs import Logs, log_paths
from arena.results.storage.run_kinds import Excerpt
from arena.results.storage.saved_run import SavedRun
from arena.tournament.formats.blocks import Pairing


def write_all(projection: Projection, grades: Grades, folder: Path) -> None:
    run = projection.run
    games = defaultdict(list)
    for pairing in run.pairings():
        for name in pairing.players:
            games[name].append(pairing)
    logs = Logs(run.folder, list(projection.players))
    folder.mkdir()
    for player in entrants(run.spec.players):
        own = folder / grades.folder_of(player)
        excerpt = _save_games(projection, player.name, games[player.name], own)
        feedback = grades.feedback(player)
        _copy_log(projection, logs, player.name, excerpt)
        with files.replacing(excerpt.folder / "games.csv") as stream:
            files.write_csv(stream, excerpt.game_columns, excerpt.game_rows())
        with files.replacing(excerpt.folder / "status.txt") as stream:
            figures = (f"{label}: {value}" for label, value in feedback.figures)
            print(player.name, *feedback.sentences, *figures, sep="\n", file=stream)
        with files.replacing(excerpt.folder / "index.html") as stream:
            stream.write(page.render(excerpt, player.name, feedback))


def _save_games(
    projection: Projection, owner: str, games: Sequence[Pairing], folder: Path
) -> SavedRun:
    spec = projection.run.spec
    seeds = {projection.game(game.game): spec.seed_of(owner, game) for game in games}
    kind = Excerpt(owner, dict(sorted(seeds.items())))
    met = {owner, *(name for game in games for name in game.players)}
    records = projection.run.records_among(game.game for game in games)
    # Sort by the new numbers, since the original order would reveal the names' order.
    shown = sorted((projection.record(record, owner) for record in records), key=lambda r: r.game)
    excerpt = projection.spec(met, owner).as_kind(kind, spec.format.games_per_pair)
    return save(folder, excerpt, shown)


def _copy_log(projection: Projection, logs: Logs, owner: str, excerpt: SavedRun) -> None:
    names = [player.name for player in excerpt.spec.players]
    stored = logs.read(owner)
    entries = [e._replace(game=projection.game(e.game)) if e.game else e for e in stored]
    own = Logs(excerpt.folder, names)
    own.create_folder()
    (excerpt.folder / log_paths(names)[owner]).touch()
    own.add(sorted(entries, key=lambda entry: entry.game or 0))
    if logs.is_capped(owner):
        own.mark_capped(owner)
