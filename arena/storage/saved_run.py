"""Reading a store: every query that reports, frames and resuming need."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from arena.errors import ArenaError, InputError
from arena.game import Game, Termination
from arena.plugins.games import find_game, game_errors
from arena.referee.record import Record, Timing
from arena.storage import manifest, read_only
from arena.storage.store import APPLICATION_ID, FILE_NAME, FORMAT, damaged, explaining_errors

_WINNER = "CASE result WHEN 1 THEN player_1 WHEN 0 THEN player_2 END"
# The columns of games.csv and `Results.games`, each with its dtype and its SQL expression.
_GAME_COLUMNS = [
    ("game", "int64", "game"),
    ("round_number", "int64", "round_number"),
    ("player_1", "player", "player_1"),
    ("player_2", "player", "player_2"),
    ("score_1", "score", "score_1"),
    ("score_2", "score", "score_2"),
    ("result", "float64", "result"),
    ("winner", "player", _WINNER),
    ("termination", "termination", "termination"),
    ("moves", "int64", "moves"),
    ("detail", "string", "nullif(detail, '')"),
]
GAME_COLUMNS = {name: dtype for name, dtype, _ in _GAME_COLUMNS}
PLAYER_GAME_COLUMNS = {
    "game": "int64",
    "player": "player",
    "opponent": "player",
    "seat": "seat",
    "score": "score",
    "score_against": "score",
    "points": "float64",
    "forfeited": "bool",
}
_SCORES = """SELECT player_1 AS player, score_1 AS score FROM stored
    UNION ALL SELECT player_2, score_2 FROM stored"""
_NO_WALL_TIMES = "(SELECT NULL AS id, NULL AS wall_seconds_1, NULL AS wall_seconds_2)"


class Forfeits(NamedTuple):
    """One player's forfeits of one kind."""

    player: str
    termination: str
    games: int
    first_game: int
    first_detail: str


class ScoreRange(NamedTuple):
    low: float
    high: float
    all_whole: bool


class SavedRun:
    """The games that a store held when this was made. It keeps no file open."""

    count: int

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if not (folder / FILE_NAME).is_file():
            cause = f"it has no {FILE_NAME}" if folder.is_dir() else "there is no such folder"
            raise InputError(f"{folder} is not a run: {cause}.")
        self._file = (folder / FILE_NAME).resolve()
        with self._connected() as database:
            self._check_format(database)
            read_only.check_length(database, self._file)
            try:
                stored = database.execute("SELECT manifest FROM run").fetchone()[0]
                self.spec = manifest.decode(json.loads(stored))
            except (ValueError, TypeError, KeyError):
                raise sqlite3.DatabaseError("its manifest cannot be read") from None
            self._last, self.count = database.execute(
                "SELECT coalesce(max(id), 0), count(*) FROM games"
            ).fetchone()
            has_wall_times = database.execute("PRAGMA table_info(wall_times)").fetchone()
            self._wall_times = "wall_times" if has_wall_times else _NO_WALL_TIMES

    def _check_format(self, database: sqlite3.Connection) -> None:
        application, version = (
            database.execute(f"PRAGMA {key}").fetchone()[0]
            for key in ("application_id", "user_version")
        )
        if application == APPLICATION_ID and version > FORMAT:
            raise ArenaError(
                f"{self.folder} was saved in format {version} by a newer Arena, and this one reads "
                f"up to format {FORMAT}. Upgrade frog-arena to open it."
            )
        if (application, version) != (APPLICATION_ID, FORMAT):
            raise sqlite3.DatabaseError("it is not an Arena store")

    def verify(self) -> None:
        """Read the whole file, so that damage is found before anything is written from it."""
        with self._connected() as database:
            if (finding := database.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(" ".join(finding.split()))

    @cached_property
    def is_complete(self) -> bool:
        return self.spec.format.is_done(self.spec.names, self)

    @property
    def planned_games(self) -> int:
        return self.count if self.is_complete else self.spec.format.max_games(len(self.spec.names))

    @cached_property
    def game(self) -> Game:
        """The game with the run's rules. Only this needs the game's plugin to be installed."""
        return find_game(self.spec.conditions.game, self.spec.conditions.rules)

    def game_errors(self) -> AbstractContextManager[None]:
        """Name the game if its code raises within this context."""
        return game_errors(self.spec.conditions.game, self.game)

    def records(self, games: Iterable[int] | None = None) -> Iterable[Record]:
        """Return these games, or stream all, in the order of their numbers."""
        if games is None:
            return self._records("true")
        wanted = set(games)
        records = list(self.records_among(wanted))
        if missing := wanted - {record.game for record in records}:
            raise InputError(
                f"{self.folder} has no game {min(missing)}. It holds {self.count:,} "
                f"of the games numbered 1 to {self.planned_games}."
            )
        return records

    def records_among(self, games: Iterable[int]) -> Iterator[Record]:
        """Stream those of these games that are stored."""
        return self._records("game IN (SELECT value FROM json_each(?))", json.dumps(list(games)))

    def records_up_to_round(self, round_number: int) -> Iterator[Record]:
        return self._records("round_number <= ?", round_number)

    def forfeited_records(self) -> Iterator[Record]:
        return self._records("at_fault NOTNULL")

    def game_rows(self) -> Iterator[tuple[Any, ...]]:
        """Stream a row of `GAME_COLUMNS` for each game."""
        expressions = ", ".join(expression for _, _, expression in _GAME_COLUMNS)
        return self._rows(f"SELECT {expressions} FROM stored ORDER BY game")

    def player_game_rows(self) -> Iterator[tuple[Any, ...]]:
        """Stream a row of `PLAYER_GAME_COLUMNS` for each game and seat."""
        rows = self._rows(
            """SELECT 1 AS seat, game, player_1, player_2, ?, score_1, score_2, result,
                at_fault IS 0 FROM stored
            UNION ALL SELECT 2, game, player_2, player_1, ?, score_2, score_1, 1 - result,
                at_fault IS 1 FROM stored
            ORDER BY game, seat""",
            *self.spec.seats,
        )
        return (row[1:] for row in rows)

    def totals(self) -> Iterator[tuple[Any, ...]]:
        """Stream a row of `standings.TOTALS` for each player, opponent and seat."""
        rows = self._rows(
            f"""SELECT player_1, player_2, count(*), sum(result = 1), sum(result = 0.5),
                sum(result = 0), total(score_1), total(score_2),
                sum(at_fault IS 0), sum(moves_1), total(seconds_1), max(max_seconds_1),
                total(moves_1 * (wall_seconds_1 NOTNULL)), total(wall_seconds_1),
                sum(at_fault IS 1), sum(moves_2), total(seconds_2), max(max_seconds_2),
                total(moves_2 * (wall_seconds_2 NOTNULL)), total(wall_seconds_2)
            FROM stored LEFT JOIN {self._wall_times} USING (id) GROUP BY player_1, player_2"""
        )
        for one, two, games, wins, draws, losses, score_1, score_2, *own in rows:
            yield one, two, 0, games, wins, draws, losses, score_1, score_2, *own[:6]
            yield two, one, 1, games, losses, draws, wins, score_2, score_1, *own[6:]

    def winners(self) -> Counter[str | None]:
        return Counter(dict(self._rows(f"SELECT {_WINNER}, count(*) FROM stored GROUP BY 1")))

    def forfeits(self) -> list[Forfeits]:
        # With min(), SQLite takes the bare column `detail` from the row that has the minimum.
        query = """SELECT iif(at_fault, player_2, player_1), termination, count(*), min(game),
            detail FROM stored WHERE at_fault NOTNULL GROUP BY 1, 2 ORDER BY 1, 2"""
        return [Forfeits(*row) for row in self._rows(query)]

    def score_range(self) -> ScoreRange | None:
        [(low, high, all_whole)] = self._rows(
            f"SELECT min(score), max(score), min(typeof(score) = 'integer') FROM ({_SCORES})"
        )
        return None if low is None else ScoreRange(low, high, bool(all_whole))

    def score_histogram(self, low: float, width: float) -> Iterator[tuple[str, int, int]]:
        """Stream a player, a bin's index and its games, for bins of this width from `low` up."""
        query = f"SELECT player, CAST((score - ?) / ? AS INTEGER), count(*) FROM ({_SCORES})"
        return self._rows(f"{query} GROUP BY 1, 2", low, width)

    def _records(self, condition: str, *parameters: object) -> Iterator[Record]:
        query = f"""SELECT stored.*, setup, plays.moves AS played, wall_seconds_1, wall_seconds_2
            FROM stored LEFT JOIN plays USING (id) LEFT JOIN {self._wall_times} USING (id)
            WHERE {condition} ORDER BY game"""
        for row in self._rows(query, *parameters, by_name=True):
            try:
                yield _record(row)
            except (ValueError, TypeError):
                raise damaged(self.folder, f"game {row['game']} cannot be read") from None

    def _rows(self, query: str, *parameters: object, by_name: bool = False) -> Iterator[Any]:
        """Stream a query on `stored`, which is this snapshot's part of the table `games`."""
        stored = f"WITH stored AS NOT MATERIALIZED (SELECT * FROM games WHERE +id <= {self._last})"
        with self._connected() as database:
            database.row_factory = sqlite3.Row if by_name else None
            yield from database.execute(f"{stored} {query}", parameters)

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        with explaining_errors(self.folder), closing(read_only.connect(self._file)) as database:
            yield database


def _record(row: sqlite3.Row) -> Record:
    return Record(
        players=(row["player_1"], row["player_2"]),
        scores=(row["score_1"], row["score_2"]),
        termination=Termination(row["termination"]),
        setup=json.loads(row["setup"]),
        moves=tuple(json.loads(row["played"])),
        timing=(
            Timing(row["moves_1"], row["seconds_1"], row["max_seconds_1"], row["wall_seconds_1"]),
            Timing(row["moves_2"], row["seconds_2"], row["max_seconds_2"], row["wall_seconds_2"]),
        ),
        at_fault=row["at_fault"],
        detail=row["detail"],
        round_number=row["round_number"],
        game=row["game"],
    )
