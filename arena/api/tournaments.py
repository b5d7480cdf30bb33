"""`arena.run` and `arena.duel`."""

from dataclasses import dataclass, field, replace

from arena.analysis.sequential import Sprt, sprt
from arena.config.settings import Tournament
from arena.formats.duel import DuelFormat
from arena.report.listener import ReportListener
from arena.results.frames import Results
from arena.runner.match import prepare_match
from arena.runner.run import play_run
from arena.runner.tournament import run_tournament
from arena.storage import folders
from arena.storage.folders import Folder


def run(
    tournament: Tournament,
    *,
    out: Folder = None,
    resume: Folder = None,
    reuse: Folder = None,
    seed: int | str | None = None,
    games_per_pair: int | None = None,
    workers: int | None = None,
    isolation: str | None = None,
    scheduler: str | None = None,
    quiet: bool = False,
) -> Results:
    """Play the tournament of a file, or of a dict of the same shape.

    The options are those of `arena run`. It writes the run's folder, and prints no tables.
    """
    summary = run_tournament(
        tournament,
        ReportListener(quiet),
        out=out,
        resume=resume,
        reuse=reuse,
        scheduler=scheduler,
        workers=workers,
        seed=seed,
        games_per_pair=games_per_pair,
        isolation=isolation,
    )
    return Results(summary)


@dataclass(frozen=True)
class Duel(Sprt):
    """The test as it ended, counted for the first player, and the saved run."""

    players: tuple[str, str]
    results: Results = field(repr=False)


def duel(
    first: str,
    second: str,
    *,
    elo0: float = 0,
    elo1: float = 20,
    alpha: float = 0.05,
    beta: float = 0.05,
    max_games: int = 20_000,
    seed: int | str | None = None,
    config: Tournament | None = None,
    game: str | None = None,
    workers: int | None = None,
    isolation: str | None = None,
    out: Folder = None,
    quiet: bool = False,
) -> Duel:
    """Test whether `first` leads `second` by `elo1` (H1) or only by `elo0` (H0)."""
    sprt(0, 0, 0, elo0, elo1, alpha, beta)  # Checks the bounds.
    listener, folder = ReportListener(quiet), folders.unused(out)
    options = {
        "game": game,
        "seed": seed,
        "workers": workers,
        "isolation": isolation,
    }
    spec = prepare_match(
        "duel", (first, second), config, listener, folder, games_per_pair=max_games, **options
    )
    names = spec.players[0].name, spec.players[1].name
    bounds = elo0, elo1, alpha, beta
    duel_format = DuelFormat(spec.format.games_per_pair, names, *bounds, seats=len(spec.seats))
    summary = play_run(
        replace(spec, format=duel_format),
        listener,
        advice=lambda saved: f"The games so far are in {folders.display_path(saved)}",
        out=folder,
    )
    test = duel_format.test(summary.run.winners())
    return Duel(**vars(test), players=names, results=Results(summary))
