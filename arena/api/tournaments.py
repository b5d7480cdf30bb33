"""`arena.run` and `arena.duel`."""

import os
from dataclasses import dataclass

from arena.report.listener import ReportListener
from arena.results.frames import Results
from arena.results.storage.folders import Folder
from arena.results.summary import Summary
from arena.results.wording import caveats, duel_verdict
from arena.runner.duel import run_duel
from arena.runner.tournament import run_tournament
from arena.text import counted
from arena.tournament.config.settings import Tournament
from arena.tournament.formats.duel import DuelFormat
from arena.tournament.formats.duel_tally import DuelTest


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


@dataclass(frozen=True, repr=False)
class Duel(DuelTest):
    """The test as it ended, counted for the first player, and the saved run."""

    results: Results
    _caveats: tuple[str, ...]

    def __repr__(self) -> str:
        verdict = [*duel_verdict.scoreline(self), duel_verdict.conclusion(self)]
        return "\n".join([*verdict, *self._caveats])


def duel(
    first: object = None,
    second: object = None,
    *,
    elo0: float | None = None,
    elo1: float | None = None,
    alpha: float | None = None,
    beta: float | None = None,
    max_games: int | None = None,
    seed: int | str | None = None,
    config: Tournament | None = None,
    game: str | None = None,
    openings: int | str | os.PathLike[str] | None = None,
    paired: bool | None = None,
    workers: int | None = None,
    isolation: str | None = None,
    out: Folder = None,
    resume: Folder = None,
    scheduler: str | None = None,
    quiet: bool = False,
) -> Duel:
    """Test whether `first` leads `second` by `elo1` (H1) or only by `elo0` (H0).

    A player is a PLAYER's text, a class or an instance. By default `elo0` is 0, `elo1` is 20,
    `alpha` and `beta` are 0.05, and `max_games` is 20,000. A resumed duel keeps its own.
    `openings` is a number of random moves or a book, and `paired` plays each deal from both seats.
    """
    bounds = {"elo0": elo0, "elo1": elo1, "alpha": alpha, "beta": beta}
    listener = ReportListener(quiet)
    summary = run_duel(
        [player for player in (first, second) if player is not None],
        listener,
        bounds={name: value for name, value in bounds.items() if value is not None},
        max_games=max_games,
        config=config,
        out=out,
        resume=resume,
        scheduler=scheduler,
        game=game,
        openings=openings,
        paired=paired,
        seed=seed,
        workers=workers,
        isolation=isolation,
    )
    for row in summary.run.forfeits():  # No table shows them, and the player would seem weak.
        games = f"{counted(row.games, 'game')}, from game {row.first_game} on"
        listener.warn(f"{row.player} forfeited {games}: {row.first_detail}")
    return duel_of(summary)


def duel_of(summary: Summary) -> Duel:
    kind = summary.run.spec.format
    assert isinstance(kind, DuelFormat)
    notes = tuple(caveats.sentences(summary))
    return Duel(**vars(kind.test(summary.run)), results=Results(summary), _caveats=notes)
