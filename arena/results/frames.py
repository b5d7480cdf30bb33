"""`arena.load`: a run as pandas frames."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any

import pandas as pd

from arena.analysis import standings
from arena.errors import InputError
from arena.game import Game, Termination
from arena.plugins.games import find_game
from arena.referee import replay
from arena.referee.loop import Record
from arena.storage.store import SavedRun

GAME_COLUMNS = {
    "game": "int64",
    "round_number": "int64",
    "player_1": "player",
    "player_2": "player",
    "score_1": "score",
    "score_2": "score",
    "result": "float64",
    "winner": "player",
    "termination": "termination",
    "moves": "int64",
    "detail": "string",
}
_MOVE_COLUMNS = {
    "game": "int64",
    "ply": "int64",
    "player": "player",
    "move": "category",
    "score_1": "score",
    "score_2": "score",
}


def load(run: str | os.PathLike[str]) -> "Results":
    """Open a run's folder, finished or not. No strategy's code runs, and nothing is changed."""
    return Results(SavedRun(Path(run)))


class Results:
    """The games that were stored when the run was loaded. Each frame is read on first use."""

    def __init__(self, snapshot: SavedRun) -> None:
        self._snapshot = snapshot
        self._manifest = snapshot.manifest
        self._dtypes = {
            "player": pd.CategoricalDtype(sorted(p.name for p in self._manifest.players)),
            "seat": pd.CategoricalDtype(list(self._manifest.seats)),
            "termination": pd.CategoricalDtype([kind.value for kind in Termination]),
        }

    @property
    def folder(self) -> Path:
        return self._snapshot.folder

    @property
    def is_complete(self) -> bool:
        return self._snapshot.count >= self._manifest.planned_games

    @cached_property
    def standings(self) -> pd.DataFrame:
        """A row for each player, best first."""
        return standings.standings(self._totals, self._manifest.names)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """A row for each player and opponent."""
        return standings.pairs(self._totals, self._manifest.names)

    @cached_property
    def seats(self) -> pd.DataFrame:
        """How often each seat won, and how often neither did."""
        return standings.seats(self._totals, self._manifest.seats)

    @cached_property
    def timing(self) -> pd.DataFrame:
        """Each player's processor time a move."""
        return standings.timing(self._totals, self._manifest.names)

    @cached_property
    def games(self) -> pd.DataFrame:
        """A row for each game."""
        return self._frame(self._game_rows(), GAME_COLUMNS)

    @cached_property
    def player_games(self) -> pd.DataFrame:
        """Two rows for each game, one from each side."""
        rows = self._snapshot.rows(
            """SELECT game, player_1, player_2, ?, score_1, score_2, result, at_fault IS 0, 1
            FROM stored UNION ALL
            SELECT game, player_2, player_1, ?, score_2, score_1, 1 - result, at_fault IS 1, 2
            FROM stored ORDER BY 1, 9""",
            *self._manifest.seats,
        )
        columns = {"game": "int64", "player": "player", "opponent": "player", "seat": "seat"}
        columns |= {"score": "score", "score_against": "score", "points": "float64"}
        return self._frame((row[:-1] for row in rows), columns | {"forfeited": "bool"})

    @cached_property
    def players(self) -> pd.DataFrame:
        """Everyone who was entered, also those who did not start."""
        rows = (
            (
                *(p.name, p.entry["strategy"] or None, p.package or None, p.version or None),
                *(dict(p.entry["params"]), p.status, p.reason or None),
            )
            for p in self._manifest.players
        )
        columns = {
            "player": "player",
            **dict.fromkeys(["strategy", "package", "version"], "string"),
        }
        return self._frame(
            rows, columns | {"params": "object", "status": "category", "reason": "string"}
        )

    def setups(self, games: Iterable[int] | None = None) -> pd.DataFrame:
        """What chance dealt in these games, or in all. In Frog Finder, a frog a row."""
        rows = (
            (record.game, record.players[seat], self._manifest.seats[seat], *values)
            for record in self._records(games)
            for seat, *values in self._game.setup_rows(record.setup)
        )
        columns = {"game": "int64", "player": "player", "seat": "seat"}
        return self._frame(rows, {**columns, **self._game.setup_columns})

    def moves(self, games: Iterable[int] | None = None) -> pd.DataFrame:
        """A row for each move of these games, or of all, with the game's own columns."""
        return self._frame(self._move_rows(games), self._move_columns)

    @cached_property
    def _game(self) -> Game:
        return find_game(self._manifest.game, self._manifest.rules)

    @cached_property
    def _totals(self) -> pd.DataFrame:
        """The sums for each player, opponent and seat, from SQL, so that memory stays flat."""
        rows = self._snapshot.rows(
            """SELECT player_1, player_2, count(*), sum(result = 1), sum(result = 0.5),
                sum(result = 0), total(score_1), total(score_2),
                sum(at_fault IS 0), sum(moves_1), total(seconds_1), max(max_seconds_1),
                sum(at_fault IS 1), sum(moves_2), total(seconds_2), max(max_seconds_2)
            FROM stored GROUP BY player_1, player_2"""
        )
        sides = []
        for one, two, games, wins, draws, losses, score_1, score_2, *own in rows:
            sides.append((one, two, 0, games, wins, draws, losses, score_1, score_2, *own[:4]))
            sides.append((two, one, 1, games, losses, draws, wins, score_2, score_1, *own[4:]))
        return self._frame(sides, standings.TOTALS)

    @property
    def _move_columns(self) -> dict[str, str]:
        return {**_MOVE_COLUMNS, **self._game.move_columns}

    def _game_rows(self) -> Iterator[tuple[Any, ...]]:
        return self._snapshot.rows(
            """SELECT game, round_number, player_1, player_2, score_1, score_2, result,
                CASE result WHEN 1 THEN player_1 WHEN 0 THEN player_2 END,
                termination, moves, nullif(detail, '')
            FROM stored ORDER BY game"""
        )

    def _move_rows(self, games: Iterable[int] | None = None) -> Iterator[tuple[Any, ...]]:
        for record in self._records(games):
            for ply, mover, state in replay.steps(self._game, record):
                if mover is not None:
                    move = record.players[mover], record.moves[ply - 1]
                    yield record.game, ply, *move, *state.scores, *state.move_details()

    def _records(self, games: Iterable[int] | None) -> Iterable[Record]:
        if games is None:
            return self._snapshot.records()
        given = list(games) if isinstance(games, Iterable) else [games]
        if not all(isinstance(game, Integral) and not isinstance(game, bool) for game in given):
            raise InputError("games takes game numbers, such as [3, 4] or a frame's game column.")
        wanted = set(map(int, given))
        records = list(self._snapshot.records(wanted))
        if missing := wanted - {record.game for record in records}:
            raise InputError(
                f"{self.folder} has no game {min(missing)}. It holds {self._snapshot.count:,} "
                f"of the games numbered 1 to {self._manifest.planned_games}."
            )
        return records

    def _frame(self, rows: Iterable[tuple[Any, ...]], columns: Mapping[str, str]) -> pd.DataFrame:
        """Return a typed frame. Scores are integers if all of them are."""
        frame = pd.DataFrame(list(rows), columns=list(columns), dtype=object)
        scores = [name for name, dtype in columns.items() if dtype == "score"]
        whole = bool((frame[scores].astype("float64") % 1 == 0).all(axis=None))
        dtypes = {**self._dtypes, "score": "int64" if whole else "float64"}
        return frame.astype({name: dtypes.get(kind, kind) for name, kind in columns.items()})

    @property
    def _headline(self) -> str:
        played, planned = self._snapshot.count, self._manifest.planned_games
        games = (
            f"{played:,} games"
            if self.is_complete
            else f"incomplete, {played:,} of {planned:,} games"
        )
        return f"{self._manifest.name}: {len(self._manifest.names)} players, {games}"

    def __repr__(self) -> str:
        brief = self.standings[["place", "player", "points", "wins", "draws", "losses", "elo"]]
        return f"{self._headline}\n{brief.to_string(index=False, float_format='%.1f')}"

    def _repr_html_(self) -> str:
        from html import escape

        table = self.standings.to_html(index=False, float_format="{:.3f}".format)
        return f"<p>{escape(self._headline)}</p>{table}"
