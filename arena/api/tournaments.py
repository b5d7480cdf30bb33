"""`arena.run` and `arena.duel`."""

import os
from dataclasses import dataclass

from arena.players.game_code import GivenGame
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
    """Play a tournament, write its folder, and return its results. It prints no tables.

    Args:
        tournament: The path of a tournament file, or a dict of the same shape.
        out: A new or empty folder for the run. The default is a new one under `results/`.
        resume: The folder of an interrupted run, which is then finished in place.
        reuse: The folder of an earlier run. Its games between unchanged players are copied.
        seed: A number or text that decides the deals, in place of the file's.
        games_per_pair: How often each pair of players meets, in place of the file's number.
        workers: How many games are played at once. The default is one for each core.
        isolation: "sandbox", "process" or "none". The default is the sandbox, where there is one.
        scheduler: The address of a Dask cluster to play on.
        quiet: Whether to hide the progress.

    >>> results = arena.run({"players": ["random", "deducer"]}, games_per_pair=4, seed=1)
    >>> list(results.standings.player)
    ['deducer', 'random']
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
    game: GivenGame | None = None,
    openings: int | str | os.PathLike[str] | None = None,
    paired: bool | None = None,
    workers: int | None = None,
    isolation: str | None = None,
    out: Folder = None,
    resume: Folder = None,
    scheduler: str | None = None,
    quiet: bool = False,
) -> Duel:
    """Play two players against each other until it is known whether the first is stronger.

    Args:
        first: The player to test: a name or path as in `arena duel`, a class or an instance.
        second: Its opponent. Both can be left out to resume a duel that names them.
        elo0: A lead that counts as no gain, which gives the verdict "H0". The default is 0.
        elo1: A lead that must be found, which gives the verdict "H1". The default is 20.
        alpha: The chance of a false "H1". The default is 0.05.
        beta: The chance of a false "H0". The default is 0.05.
        max_games: The duel ends undecided after this many games. The default is 20,000.
        seed: A number or text that decides the deals. The default is a random secret.
        config: A tournament file or dict, whose game, rules and limits are used.
        game: The game's name, file or class. The default is `config`'s, or else "frogfinder".
        openings: How many random moves begin each pair of games, or the path of a book.
        paired: Whether each deal is played from both seats.
        workers: How many games are played at once. The default is one for each core.
        isolation: "sandbox", "process" or "none". The default is the sandbox, where there is one.
        out: A new or empty folder for the run. The default is a new one under `results/`.
        resume: The folder of a stopped or undecided duel. It keeps its own settings.
        scheduler: The address of a Dask cluster to play on.
        quiet: Whether to hide the progress.

    >>> arena.duel("deducer", "random", elo1=200, seed=1).verdict
    'H1'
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
