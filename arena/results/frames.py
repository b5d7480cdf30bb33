"""`arena.load` and `arena.Results`: a run as pandas frames."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from numbers import Integral
from pathlib import Path

import pandas as pd

from arena.errors import InputError
from arena.players.game_code import GivenGame
from arena.players.player import Player
from arena.referee.record import Record
from arena.results.moves import SeenMove, move_table, seen_moves
from arena.results.storage.logs import log_paths
from arena.results.storage.saved_run import PLAYER_GAME_COLUMNS, SavedRun
from arena.results.summary import Summary
from arena.results.typed_frames import match_frame, typed_frame
from arena.results.wording import notebook

_PLAYER_COLUMNS = {
    "player": "player",
    "strategy": "string",
    "package": "string",
    "version": "string",
    "params": "object",
    "status": "category",
    "reason": "string",
    "id": "string",
    "source": "string",
    "code_hash": "string",
    "log": "string",
    "passed_over": "object",
}


def load(run: str | os.PathLike[str], game: GivenGame | None = None) -> "Results":
    """Open a saved run as pandas frames. No strategy's code runs, and nothing is changed.

    Args:
        run: The run's folder. The run may be unfinished, or still playing.
        game: The game's file, if you no longer have it as it was played. Only moves and views
            need it. Arena never executes the run's own copy unless you name that here.

    >>> results = arena.load("results/example")
    >>> len(results.games), results.standings.player[0]
    (100, 'champion')
    """
    if not isinstance(run, str | os.PathLike):
        raise InputError(f"load takes a run's folder, not a value of type {type(run).__name__}.")
    return Results(Summary(SavedRun(Path(run)).with_game(game)))


class Results:
    """The games that were stored when the run was loaded. Each frame is read on first use."""

    def __init__(self, summary: Summary) -> None:
        self._summary = summary
        self._run = summary.run

    @property
    def folder(self) -> Path:
        return self._run.folder

    @property
    def is_complete(self) -> bool:
        return self._run.is_complete

    @cached_property
    def standings(self) -> pd.DataFrame:
        """A row for each player, best first."""
        return self._summary.standings

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """A row for each player and opponent."""
        return self._summary.pairs

    @cached_property
    def matches(self) -> pd.DataFrame:
        """A row for each match and bye of a Swiss or a knockout. Other formats have none."""
        return match_frame(self._run, self._summary.matches or [])

    @cached_property
    def seats(self) -> pd.DataFrame:
        """How often each seat won, and how often first place was shared."""
        return self._summary.seats

    @cached_property
    def timing(self) -> pd.DataFrame:
        """Each player's processor time and wall time a move."""
        return self._summary.timing

    @cached_property
    def games(self) -> pd.DataFrame:
        """A row for each game. With repeats or pairs, `evidence` is what each counts for."""
        table = typed_frame(self._run, self._run.game_rows(), self._run.game_columns)
        if evidence := self._summary.evidence:
            lineups = (table[f"player_{n + 1}"] for n in range(len(self._run.spec.seats)))
            table["evidence"] = list(map(evidence.weight, zip(*lineups, strict=True)))
        return table

    @cached_property
    def player_games(self) -> pd.DataFrame:
        """A row for each game and seat."""
        return typed_frame(self._run, self._run.player_game_rows(), PLAYER_GAME_COLUMNS)

    @cached_property
    def players(self) -> pd.DataFrame:
        """Everyone who was entered, also those who did not start."""
        logs = log_paths([player.name for player in self._run.spec.players])
        logs = {name: self.folder / path for name, path in logs.items()}

        def row(player: Player) -> tuple[object, ...]:
            played = player.submission.played if player.submission else ""
            return (
                player.name,
                player.spec.code or played or None,
                player.package or None,
                player.version or None,
                dict(player.spec.params),
                player.status,
                player.exclusion.message if player.exclusion else None,
                player.id or None,
                player.origin or None,
                player.code_hash or None,
                str(logs[player.name]) if logs[player.name].exists() else None,
                list(player.passed_over),
            )

        return typed_frame(self._run, map(row, self._run.spec.players), _PLAYER_COLUMNS)

    def setups(self, games: Iterable[int] | None = None) -> pd.DataFrame:
        """What chance dealt in these games, or in all. In Frog Finder, a frog a row."""
        game, seats = self._run.game, self._run.spec.seats
        rows = (
            (record.game, record.players[seat], seats[seat], *values)
            for record in self._records(games)
            for seat, *values in game.setup_rows(record.setup)
        )
        columns = {"game": "int64", "player": "player", "seat": "seat", **game.setup_columns}
        with self._run.game_errors():
            return typed_frame(self._run, rows, columns)

    def moves(self, games: Iterable[int] | None = None) -> pd.DataFrame:
        """A row for each move of these games, or of all, with the game's own columns and notes."""
        wanted = None if games is None else self._records(games)
        columns, rows = move_table(
            self._run, self._run.records if wanted is None else lambda: wanted
        )
        with self._run.game_errors():
            return typed_frame(self._run, rows, columns)

    def views(self, game: int | None = None) -> Iterator[SeenMove]:
        """Yield `(ply, player, view, move)` for each move of this game, or of all in turn."""
        if game is not None and (not isinstance(game, Integral) or isinstance(game, bool)):
            raise InputError("game takes one game's number, such as 3.")
        return self._seen_moves(self._records(None if game is None else [game]))

    def _seen_moves(self, records: Iterable[Record]) -> Iterator[SeenMove]:
        with self._run.game_errors():
            for record in records:
                yield from seen_moves(self._run.game, record)

    def _records(self, games: Iterable[int] | None) -> Iterable[Record]:
        if games is None:
            return self._run.records()
        given = list(games) if isinstance(games, Iterable) else [games]
        if not all(isinstance(game, Integral) and not isinstance(game, bool) for game in given):
            raise InputError("games takes game numbers, such as [3, 4] or a frame's game column.")
        return self._run.records(map(int, given))

    def __repr__(self) -> str:
        return notebook.as_text(self._summary)

    def _repr_html_(self) -> str:
        return notebook.as_html(self._summary)
