"""`arena.combine`: several runs copied into one temporary store, which is read like any other."""

import hashlib
import os
import shutil
import tempfile
import warnings
import weakref
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from arena.errors import InputError
from arena.players.naming import free_name
from arena.players.player import Player
from arena.referee.conditions import Limits
from arena.referee.record import Record
from arena.referee.values import to_json
from arena.results.frames import Results, load
from arena.results.storage import store
from arena.results.storage.run_kinds import Combined
from arena.results.storage.run_spec import RunSpec
from arena.results.storage.saved_run import SavedRun
from arena.results.summary import Summary
from arena.text import one_line

_Version = tuple[str, str]
"""A player's name in its own run, and its identity."""


class _Origin(NamedTuple):
    """A player, with the first run that has it."""

    run: int
    player: Player


def combine(runs: Iterable[str | os.PathLike[str] | Results]) -> Results:
    """Join several runs of one game with the same rules, and rate all their players together.

    There is one player for each name, code and params, and a game in several runs counts once.

    Args:
        runs: Each run's folder, or its `Results`.

    >>> len(arena.combine(["results/example", "results/example"]).games)
    100
    """
    if isinstance(runs, str | os.PathLike) or not isinstance(runs, Iterable):
        raise InputError('combine takes a list of runs, such as ["results/a", "results/b"].')
    unwrapped = (getattr(run, "results", run) for run in runs)  # A duel has its run there.
    given = [run if isinstance(run, Results) else load(run) for run in unwrapped]
    if not given:
        raise InputError("combine needs at least one run.")
    if any(isinstance(results, CombinedResults) for results in given):
        raise InputError("Runs that are combined cannot be combined again. List them all at once.")
    saved = [SavedRun(results.folder) for results in given]
    combined = CombinedResults(saved)
    for key, label in (("limits", "[limits]"), ("openings", "openings")):
        first = getattr(saved[0].spec.conditions, key)
        if other := next((r for r in saved if getattr(r.spec.conditions, key) != first), None):
            warnings.warn(
                f"{saved[0].folder} and {other.folder} have different {label}. A player whose "
                "strength depends on them is still rated as one.",
                stacklevel=2,
            )
    return combined


class CombinedResults(Results):
    """Games are numbered anew. Each frame of games or moves says which run a row is from."""

    def __init__(self, runs: Sequence[SavedRun]) -> None:
        for run in runs:
            run.require_whole_run("combined")
            _require_same_game(runs[0], run)
        self._runs = runs
        self._origins = _first_appearances(runs)
        self._names = _new_names(self._origins, runs)
        self._run_of_game, self._number_in_run = array("q"), array("q")
        folder = Path(tempfile.mkdtemp(prefix="arena-combined-"))
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        store.save(folder, self._spec(), self._distinct_records())
        super().__init__(Summary(SavedRun(folder)))

    def _spec(self) -> RunSpec:
        first = self._runs[0].spec
        players = (replace(o.player, name=self._names[key]) for key, o in self._origins.items())
        return replace(
            first.as_kind(Combined(), games_per_pair=0),
            name="combined",
            conditions=replace(first.conditions, limits=Limits(), seed=""),
            players=tuple(sorted(players, key=lambda player: player.name)),
            revisions={},
            anchor=self._names_in(self._runs[0]).get(first.anchor or ""),
        )

    def _names_in(self, run: SavedRun) -> dict[str, str]:
        starters = (player for player in run.spec.players if not player.exclusion)
        return {player.name: self._names[player.name, player.identity] for player in starters}

    def _distinct_records(self) -> Iterator[Record]:
        """A copied game has the same seed, round, players and moves, and only another number."""
        seen: set[bytes] = set()
        for index, run in enumerate(self._runs):
            names, seed = self._names_in(run), run.spec.conditions.phase_seed
            for record in run.records():
                players = tuple(names[name] for name in record.players)
                game = seed, record.round_number, players, record.setup, record.moves
                digest = hashlib.sha256(to_json(game).encode()).digest()[:16]
                if digest not in seen:
                    seen.add(digest)
                    self._run_of_game.append(index)
                    self._number_in_run.append(record.game)
                    # Each run counts its pairs from 1.
                    pair = record.pair and record.pair * len(self._runs) + index
                    yield replace(record, players=players, game=len(seen), time_left=(), pair=pair)

    @property
    def is_complete(self) -> bool:
        return all(run.is_complete for run in self._runs)

    @cached_property
    def games(self) -> pd.DataFrame:
        return self._with_runs(super().games)

    @cached_property
    def player_games(self) -> pd.DataFrame:
        return self._with_runs(super().player_games)

    @cached_property
    def players(self) -> pd.DataFrame:
        """`run` is the first that has the player, and `log` is its log there."""
        table = super().players
        by_name = {self._names[key]: origin for key, origin in self._origins.items()}
        origins = [by_name[name] for name in table["player"]]
        own = [Results(Summary(run)).players.set_index("player")["log"] for run in self._runs]
        table["log"] = pd.array([own[run][player.name] for run, player in origins], "string")
        return table.assign(run=self._run_column([origin.run for origin in origins]))

    def setups(self, games: Iterable[int] | None = None) -> pd.DataFrame:
        return self._with_runs(super().setups(games))

    def moves(self, games: Iterable[int] | None = None) -> pd.DataFrame:
        return self._with_runs(super().moves(games))

    def _with_runs(self, table: pd.DataFrame) -> pd.DataFrame:
        rows = table["game"].to_numpy() - 1
        runs, numbers = np.asarray(self._run_of_game), np.asarray(self._number_in_run)
        return table.assign(run=self._run_column(runs[rows]), run_game=numbers[rows])

    def _run_column(self, indexes: Sequence[int] | np.ndarray) -> "pd.Categorical[str]":
        folders = [str(run.folder) for run in self._runs]
        each = pd.Categorical(folders, categories=list(dict.fromkeys(folders)))
        return each[np.asarray(indexes, dtype=np.intp)]


def _require_same_game(first: SavedRun, other: SavedRun) -> None:
    one, two = (
        {"the game": run.spec.conditions.game, "the seat count": len(run.spec.seats)}
        for run in (first, other)
    )
    hashes = {run.spec.conditions.game_hash for run in (first, other)} - {""}
    if one == two and len(hashes) > 1:
        raise InputError(
            f"{first.folder} and {other.folder} cannot be combined: the game's code changed "
            "between them, so its rules may have too. If they did not, join the two frames of "
            "games with pandas.concat, and rate that with arena.ratings."
        )
    if one == two and first.spec.conditions.rules != other.spec.conditions.rules:
        # With the game's defaults, since a rule may be newer than one of the runs.
        one, two = dict(first.game.rules), dict(other.game.rules)
    for key in one:
        if to_json(one[key]) != to_json(two.get(key)) and one[key] != two.get(key):
            raise InputError(
                f"{first.folder} and {other.folder} cannot be combined: {key} is "
                f"{one_line(str(one[key]))} in the first, and {one_line(str(two.get(key)))} in the "
                "second. Results in one say nothing about the other."
            )


def _first_appearances(runs: Sequence[SavedRun]) -> dict[_Version, _Origin]:
    """A player who did not start is listed only if nobody of that name ever did."""
    entered = [_Origin(n, player) for n, run in enumerate(runs) for player in run.spec.players]
    origins: dict[_Version, _Origin] = {}
    names = set()
    for origin in sorted(entered, key=lambda origin: bool(origin.player.exclusion)):
        player = origin.player
        if not (player.exclusion and player.name in names):
            origins.setdefault((player.name, player.identity), origin)
            names.add(player.name)
    return origins


def _new_names(
    origins: Mapping[_Version, _Origin], runs: Sequence[SavedRun]
) -> dict[_Version, str]:
    """Where one name stands for several versions, each gets the name of its first run added."""
    labels = [run.folder.resolve().name for run in runs]
    if len(set(labels)) < len({run.folder.resolve() for run in runs}):
        labels = [run.folder.as_posix() for run in runs]
    versions = Counter(name for name, _ in origins)
    names = {key: key[0] for key in origins if versions[key[0]] == 1}
    taken = set(names.values())
    for key, (run, player) in origins.items():
        if key not in names:
            names[key] = free_name(one_line(f"{player.name} ({labels[run]})"), taken)
            taken.add(names[key])
    return names
