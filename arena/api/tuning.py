"""`arena.tune`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from arena.api.tournaments import Duel, duel_of
from arena.authoring.tuning.printing import conclusion, notes
from arena.authoring.tuning.progress import TuningReportListener, trials_frame
from arena.authoring.tuning.tuner import DEFAULT_GAMES, run_tuning
from arena.players.game_code import GivenGame
from arena.results.storage.folders import Folder
from arena.results.summary import Summary
from arena.tournament.config.settings import Tournament


@dataclass(frozen=True, eq=False)
class Tuning:
    params: dict[str, Any]
    """The best settings, with any fixed params that the player was given."""
    conclusion: str
    """Whether they are better than the defaults, in plain words."""
    folder: Path
    trials: pd.DataFrame = field(repr=False)
    duel: Duel | None = field(repr=False)
    """The best against the defaults. There is none unless two seats play against each other."""


def tune(
    player: object,
    params: Mapping[str, tuple[float, float] | Sequence[Any]],
    against: object = None,
    *,
    games: int = DEFAULT_GAMES,
    seed: int | str | None = None,
    config: Tournament | None = None,
    game: GivenGame | None = None,
    openings: int | str | os.PathLike[str] | None = None,
    paired: bool | None = None,
    workers: int | None = None,
    isolation: str | None = None,
    out: Folder = None,
    quiet: bool = False,
) -> Tuning:
    """Search for a strategy's best params, and test them against its defaults on new deals.

    Args:
        player: The strategy: a name or path as in `arena tune`, or a class.
        params: The values to try for each param: a range as a tuple, or choices as a list.
        against: An opponent, or a list of them. The default is the player as it is.
        games: How many games the search plays, and the most that the test plays after it.
        seed: A number or text that decides the deals. The default is a random secret.
        config: A tournament file or dict, whose game, rules and limits are used.
        game: The game's name, file or class. The default is `config`'s, or else "frogfinder".
        openings: How many random moves begin each pair of games, or the path of a book.
        paired: Whether each deal is played from both seats.
        workers: How many games are played at once. The default is one for each core.
        isolation: "sandbox", "process" or "none". The default is the sandbox, where there is one.
        out: A new or empty folder for the run. The default is a new one under `results/`.
        quiet: Whether to hide the progress.

    >>> class Shooter:
    ...     def __init__(self, guesses=True):
    ...         self.guesses = guesses
    ...     def choose_move(self, view):
    ...         return view.legal_moves[-1 if self.guesses else 0]
    >>> arena.tune(Shooter, {"guesses": [True, False]}, "random", games=40, seed=1).params
    {'guesses': False}
    """
    listener = TuningReportListener(quiet)
    against = [] if against is None else against
    opponents = against if isinstance(against, list | tuple) else [against]
    tuned = run_tuning(
        player,
        params,
        opponents,
        listener,
        games=games,
        config=config,
        out=out,
        game=game,
        openings=openings,
        paired=paired,
        seed=seed,
        workers=workers,
        isolation=isolation,
    )
    for note in notes(tuned):
        listener.inform(note)
    test = tuned.against_defaults
    return Tuning(
        params=tuned.search.all_params(tuned.best),
        conclusion=conclusion(tuned),
        folder=tuned.folder,
        trials=trials_frame(tuned.search, tuned.best),
        duel=duel_of(test) if isinstance(test, Summary) else None,
    )
