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
    game: str | None = None,
    openings: int | str | os.PathLike[str] | None = None,
    paired: bool | None = None,
    workers: int | None = None,
    isolation: str | None = None,
    out: Folder = None,
    quiet: bool = False,
) -> Tuning:
    """Search for the best `params` within `games` games, and test them against the defaults.

    A param has a range as a tuple, or choices as a list. `against` is a player or a list of them,
    and by default the player itself. The other options are those of `arena tune`.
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
