"""Reading a store: every query that reports, frames and resuming need."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from copy import copy
from dataclasses import replace
from functools import cached_property
from itertools import chain, combinations, islice
from pathlib import Path
from typing import Any, NamedTuple, Self

from arena.errors import ArenaError, InputError
from arena.game import Game, Termination
from arena.players import game_code
from arena.players.spec_paths import split_class
from arena.referee.conditions import Conditions
from arena.referee.plugins.games import game_errors, game_of
from arena.referee.record import Record, SeatForfeit, Timing
from arena.referee.stand_in import has_stand_ins
from arena.results.storage import evidence_queries, manifest, read_only, schema
from arena.results.storage.folders import GAME, display_path, is_in_a_run
from arena.results.storage.schema import APPLICATION_ID, VERSION, for_seats
from arena.results.storage.store import FILE_NAME, damaged, explaining_errors
from arena.text import command_line, one_line, suggest
from arena.tournament.formats.blocks import Pairing
from arena.tournament.formats.matches import GameDigest, Totals
from arena.tournament.statistics.evidence import Evidence
from arena.tournament.statistics.scale import PARTS_OF_A_POINT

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


class Forfeits(NamedTuple):
    """One player's forfeits of one kind."""

    player: str
    termination: str
    games: int
    first_game: int
    first_detail: str


class Outcome(NamedTuple):
    """A game's result, which is much quicker to read than its record."""

    game: int
    moves: int
    players: tuple[str, ...]
    scores: tuple[float, ...]
    points: tuple[float, ...]
    forfeits: tuple[SeatForfeit, ...]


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
            inside = list(islice(folder.glob(f"*/{FILE_NAME}"), 2))
            hint = f' Did you mean "{inside[0].parent}"?' if len(inside) == 1 else ""
            raise InputError(f"{folder} is not a run: {cause}.{hint}")
        self._file = (folder / FILE_NAME).resolve()
        with self._connected() as database:
            self.store_version = self._checked_version(database)
            read_only.check_length(database, self._file)
            try:
                self.spec = manifest.decode(schema.read_manifest(database))
            except (ValueError, TypeError, KeyError):
                raise sqlite3.DatabaseError("its manifest cannot be read") from None
            query = "SELECT coalesce(max(id), 0), count(*) FROM games"
            last, self.count = database.execute(query).fetchone()
            self.has_notes = bool(database.execute("PRAGMA table_info(notes)").fetchone())
        self._condition = f"+id <= {last}"
        self._seats = range(len(self.spec.seats))

    def _checked_version(self, database: sqlite3.Connection) -> int:
        [(application,)] = database.execute("PRAGMA application_id")
        version = schema.stored_version(database)
        if application == APPLICATION_ID and version > VERSION:
            raise ArenaError(
                f"{self.folder} was saved in store version {version} by a newer Arena, and this "
                f"one reads up to version {VERSION}. Upgrade frog-arena to open it."
            )
        if application != APPLICATION_ID or version < 1:
            raise sqlite3.DatabaseError("it is not an Arena store")
        return version

    def verify(self) -> None:
        """Read the whole file, so that damage is found before anything is written from it."""
        with self._connected() as database:
            if (finding := database.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(" ".join(finding.split()))

    @property
    def secret(self) -> str:
        return self.spec.conditions.seed

    @property
    def home(self) -> Path:
        """The folder that the players' paths are relative to, or this one if that is gone."""
        home = (self.folder.resolve() / self.spec.home).resolve()
        return home if home.is_dir() else Path.cwd()

    def require_whole_run(self, verb: str) -> None:
        if self.spec.owner:
            raise InputError(
                f"{self.folder} is one author's feedback, and only a whole run can be {verb}."
            )

    @cached_property
    def is_complete(self) -> bool:
        return self.spec.is_done(self)

    @cached_property
    def planned_games(self) -> int:
        if self.is_complete:
            return self.count
        return self.spec.format.planned_games(self.spec.names, self)

    @cached_property
    def conditions(self) -> Conditions:
        """The run's conditions, with the user's own copy of a game that is not installed."""
        conditions = self.spec.conditions
        if not conditions.is_own_game:
            return conditions
        if code := game_code.users_own(conditions.game, conditions.game_hash, is_in_a_run):
            return replace(conditions, game_code=code)
        raise ArenaError(
            f"This needs the game {one_line(conditions.game)} exactly as it was played in "
            f"{display_path(self.folder)}, but its files are missing, have changed, or have never "
            f"been played on this computer. {self._how_to_name_game}"
        )

    @property
    def game_copy(self) -> Path:
        """Where the run keeps its game's file, if it has one."""
        return self.folder / GAME / Path(split_class(self.spec.conditions.game)[0]).name

    @property
    def _how_to_name_game(self) -> str:
        if not game_code.is_file_name(self.spec.conditions.game):
            return "It was a class in memory. Give it to arena.load, as game=TheClass."
        if not self.game_copy.exists():
            return "Name that file with --game FILE, or in arena.load with game=FILE."
        copy = display_path(self.game_copy)
        return (
            "The run has a copy, which Arena does not execute unless you name it. If you trust it, "
            f"add {command_line(['--game', copy])}, or in arena.load, game={copy!r}."
        )

    def with_game(self, given: game_code.GivenGame | None) -> Self:
        """Replay with this code, which the user trusts. It must be what the run played."""
        conditions = self.spec.conditions
        if given is None or (given == conditions.game and not conditions.is_own_game):
            return self
        if not conditions.is_own_game:
            raise InputError(
                f"{self.folder} is a run of the installed game {one_line(conditions.game)}, so it "
                "needs no game to be named."
            )
        if not game_code.accept(given, conditions.game, conditions.game_hash):
            raise InputError(
                f"That is not the code of {one_line(conditions.game)} that {self.folder} played, "
                f"so its replays could be wrong. {self._how_to_name_game}"
            )
        return self

    @cached_property
    def game(self) -> Game:
        """The game with the run's rules. Only this needs the game's plugin or file."""
        return game_of(self.conditions)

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
            held = f"{self.count:,} of the games numbered 1 to {self.planned_games}"
            if self.spec.owner:
                held = f"only the games of {self.spec.owner}, which its games.csv lists"
            raise InputError(f"{self.folder} has no game {min(missing)}. It holds {held}.")
        return records

    def records_among(self, games: Iterable[int]) -> Iterator[Record]:
        """Stream those of these games that are stored."""
        return self._records("game IN (SELECT value FROM json_each(?))", json.dumps(list(games)))

    def records_of(self, player: str) -> Iterator[Record]:
        names = [each.name for each in self.spec.players]
        if player not in names:
            raise InputError(f'{self.folder} has no player "{player}". {suggest(player, names)}')
        return self._records(f"? IN ({self._each('player_#')})", player)

    def pairings(self) -> Iterator[Pairing]:
        """Stream who played each game, which is much quicker than its record."""
        query = f"SELECT game, round_number, {self._each('player_#')} FROM stored ORDER BY game"
        return (Pairing(row[0], row[1], row[2:]) for row in self._rows(query))

    def forfeited_records(self) -> Iterator[Record]:
        return self._records(self._has_forfeit)

    def outcomes(self, limit: int, last_first: bool, forfeits_only: bool) -> Iterator[Outcome]:
        """Stream the results of the last games, or of the earliest rounds."""
        condition = self._has_forfeit if forfeits_only else "true"
        # A round is numbered in name order, so a hash spreads a part of one over all the players.
        order = "game DESC" if last_first else "round_number, game * 2654435761 % 4294967296"
        return self._outcomes(f"{condition} ORDER BY {order} LIMIT ?", limit)

    def outcomes_with(self, players: Sequence[str]) -> Iterator[Outcome]:
        """Stream the results of the games that all these players were in."""
        is_seated = f"? IN ({self._each('player_#')})"
        return self._outcomes(" AND ".join([is_seated] * len(players)), *players)

    def _outcomes(self, condition: str, *parameters: object) -> Iterator[Outcome]:
        seats = len(self._seats)
        values = map(self._each, ["player_#", "score_#", "points_#"])
        forfeits = self._each("forfeit_ply_#, forfeit_#, forfeit_detail_#")
        query = f"SELECT game, moves, {', '.join(values)}, {forfeits} FROM stored WHERE {condition}"
        for row in self._rows(query, *parameters):
            players, scores, points = (row[2 + n * seats : 2 + (n + 1) * seats] for n in range(3))
            yield Outcome(row[0], row[1], players, scores, points, _forfeits(row[2 + 3 * seats :]))

    @property
    def game_columns(self) -> dict[str, str]:
        """The columns of games.csv and `Results.games`, with their dtypes."""
        return {name: dtype for name, dtype, _ in self._game_columns()}

    def game_rows(self) -> Iterator[tuple[Any, ...]]:
        """Stream a row of `game_columns` for each game."""
        expressions = ", ".join(expression for _, _, expression in self._game_columns())
        return self._rows(f"SELECT {expressions} FROM stored ORDER BY game")

    def _game_columns(self) -> list[tuple[str, str, str]]:
        """Return each column's name, dtype and SQL expression."""

        def stored(name: str, dtype: str, seats: range) -> list[tuple[str, str, str]]:
            return [(f"{name}_{seat + 1}", dtype, f"{name}_{seat + 1}") for seat in seats]

        first_two, more = self._seats[:2], self._seats[2:]
        return [
            ("game", "int64", "game"),
            ("round_number", "int64", "round_number"),
            *stored("player", "player", first_two),
            *stored("score", "score", first_two),
            ("result", "float64", "points_1"),
            ("winner", "player", self._winner),
            ("termination", "termination", "termination"),
            ("moves", "int64", "moves"),
            ("detail", "string", "nullif(detail, '')"),
            *stored("player", "player", more),
            *stored("score", "score", more),
            # The scores do not show who finished last by forfeit, and `result` is for one seat.
            *stored("points", "float64", self._seats if more else range(0)),
        ]

    def player_game_rows(self) -> Iterator[tuple[Any, ...]]:
        """Stream a row of `PLAYER_GAME_COLUMNS` for each game and seat."""
        selects = []
        for seat in self._seats:
            others = [other for other in self._seats if other != seat]
            opponent, against = for_seats("player_#", others), for_seats("score_#", others, " + ")
            if len(others) > 1:
                opponent, against = "NULL", f"({against}) / {len(others)}.0"
            select = f"""SELECT # AS seat, game, player_#, {opponent}, ?, score_#, {against},
                points_#, forfeit_# NOTNULL FROM stored"""
            selects.append(for_seats(select, [seat]))
        rows = self._rows(f"{' UNION ALL '.join(selects)} ORDER BY game, seat", *self.spec.seats)
        return (row[1:] for row in rows)

    def seat_totals(self) -> Iterator[tuple[Any, ...]]:
        """Stream a row of `standings.SEAT_TOTALS` for each player and seat."""
        best = f"max({self._each('points_#')})"
        # With one max() of all rows, SQLite takes the bare columns from the row that has it.
        select = f"""SELECT player_#, # - 1, count(*), sum(points_# = 1),
            sum(points_# < 1 AND points_# = {best}), sum(points_# < {best}), count(forfeit_#),
            sum(moves_#), total(seconds_#), max(max_seconds_#),
            total(moves_# * (wall_seconds_# NOTNULL)), total(wall_seconds_#),
            total(seconds_# * (waited_seconds_# NOTNULL)), total(waited_seconds_#),
            total(round(points_# * {PARTS_OF_A_POINT})), total(score_#), game, slowest_ply_#
            FROM stored GROUP BY player_#"""
        return self._rows(self._each(select, " UNION ALL "))

    def pair_totals(self, evidence: Evidence | None = None) -> Iterator[tuple[Any, ...]]:
        """Stream rows of `standings.PAIR_TOTALS`, each for two opponents in two given seats.

        With `evidence`, each game counts by its weight, which goes by all its players.
        """
        for i, j in combinations(range(1, len(self._seats) + 1), 2):
            group = self._each("player_#") if evidence else f"player_{i}, player_{j}"
            for one, two, *rest in self._rows(
                f"""SELECT player_{i}, player_{j}, count(*), sum(points_{i} > points_{j}),
                sum(points_{i} = points_{j}), sum(points_{i} < points_{j}),
                total(score_{i}), total(score_{j}), {group} FROM stored
                WHERE coalesce(team_{i} != team_{j}, true) GROUP BY {group}"""
            ):
                weight = evidence.weight(rest[6:]) if evidence else 1
                games, ahead, level, behind, score_1, score_2 = (weight * n for n in rest[:6])
                yield one, two, games, ahead, level, behind, score_1, score_2
                yield two, one, games, behind, level, ahead, score_2, score_1

    def lineup_totals(self) -> Iterator[tuple[Any, ...]]:
        return evidence_queries.lineup_totals(self._rows, self._seats)

    def evidence(self, last_game: int | None = None) -> Evidence:
        run = self if last_game is None else self._where(f"game <= {last_game}")
        return evidence_queries.read_evidence(run._rows, self._seats, self.spec.rank_by)

    def digests(self) -> Iterator[GameDigest]:
        seats = len(self._seats)
        values = ", ".join(map(self._each, ["player_#", "points_#", "score_#"]))
        query = f"""SELECT {values}, stored.moves, hash(setup), hash(plays.moves)
            FROM stored JOIN plays USING (id) ORDER BY game"""
        for row in self._rows(query):
            players, points, scores = (row[n * seats : (n + 1) * seats] for n in range(3))
            yield GameDigest(players, points, scores, *row[3 * seats :])

    def totals(self, games: range) -> Iterator[Totals]:
        """Add up those of these games that are stored, for each lineup, in the order of play."""
        players, seats = self._each("player_#"), len(self._seats)
        sums = map(self._each, ["total(points_#)", "total(score_#)", "count(forfeit_#)"])
        query = f"""SELECT count(*), {players}, {", ".join(sums)} FROM stored
            WHERE game >= ? AND game < ? GROUP BY {players} ORDER BY min(game)"""
        for count, *values in self._rows(query, games.start, games.stop):
            names, *rest = (tuple(values[i : i + seats]) for i in range(0, len(values), seats))
            yield Totals(names, count, *rest)

    def finishes(self) -> Iterator[tuple[Any, ...]]:
        """Stream each game's players, followed by their points and by their teams' numbers."""
        columns = map(self._each, ["player_#", "points_#", "coalesce(team_#, #)"])
        return self._rows(f"SELECT {', '.join(columns)} FROM stored")

    def draws(self) -> int:
        [(count,)] = self._rows(f"SELECT count(*) FROM stored WHERE ({self._winner}) ISNULL")
        return int(count)

    def always_forfeiting(self) -> set[str]:
        """Return the players who forfeited every game that an opponent's forfeit did not end."""
        plays_on = has_stand_ins(len(self._seats), self.spec.rank_by)
        is_whole = "forfeit_# ISNULL" if plays_on else f"NOT ({self._has_forfeit})"
        each = f"SELECT player_# AS player, forfeit_# AS kind, {is_whole} AS is_whole FROM stored"
        query = f"""SELECT player FROM ({self._each(each, " UNION ALL ")})
            GROUP BY 1 HAVING count(kind) AND NOT sum(is_whole)"""
        return {player for (player,) in self._rows(query)}

    def without(self, players: Iterable[str]) -> "SavedRun":
        """Return a view whose queries leave out these players' games."""
        names = ", ".join("'{}'".format(name.replace("'", "''")) for name in players)
        return self._where(" AND ".join(f"player_{n + 1} NOT IN ({names})" for n in self._seats))

    def _where(self, condition: str) -> "SavedRun":
        view = copy(self)
        view._condition = f"{self._condition} AND {condition}"
        return view

    def forfeits(self) -> list[Forfeits]:
        each = """SELECT player_# AS player, forfeit_# AS kind, game, forfeit_detail_# AS detail
            FROM stored WHERE forfeit_# NOTNULL"""
        # With min(), SQLite takes the bare column `detail` from the row that has the minimum.
        query = f"""SELECT player, kind, count(*), min(game), detail
            FROM ({self._each(each, " UNION ALL ")}) GROUP BY 1, 2 ORDER BY 1, 2"""
        return [Forfeits(*row) for row in self._rows(query)]

    def score_range(self) -> ScoreRange | None:
        [(low, high, all_whole)] = self._rows(
            f"SELECT min(score), max(score), min(typeof(score) = 'integer') FROM ({self._scores})"
        )
        return None if low is None else ScoreRange(low, high, bool(all_whole))

    def score_histogram(self, low: float, width: float) -> Iterator[tuple[str, int, int]]:
        """Stream a player, a bin's index and its games, for bins of this width from `low` up."""
        query = f"SELECT player, CAST((score - ?) / ? AS INTEGER), count(*) FROM ({self._scores})"
        return self._rows(f"{query} GROUP BY 1, 2", low, width)

    @property
    def _winner(self) -> str:
        return f"CASE 1 {self._each('WHEN points_# THEN player_#', ' ')} END"

    @property
    def _has_forfeit(self) -> str:
        return self._each("forfeit_# NOTNULL", " OR ")

    @property
    def _scores(self) -> str:
        return self._each("SELECT player_# AS player, score_# AS score FROM stored", " UNION ALL ")

    def _each(self, template: str, separator: str = ", ") -> str:
        return for_seats(template, self._seats, separator)

    def _records(self, condition: str, *parameters: object) -> Iterator[Record]:
        has_bank = self.spec.conditions.limits.game_seconds
        left = "(SELECT time_left FROM banks WHERE banks.id = stored.id)" if has_bank else "'[]'"
        notes = "(SELECT seat_notes FROM notes WHERE notes.id = stored.id)"
        query = f"""SELECT stored.*, setup, plays.moves AS played, {left} AS time_left,
            {notes if self.has_notes else "NULL"} AS seat_notes
            FROM stored LEFT JOIN plays USING (id) WHERE {condition} ORDER BY game"""
        for row in self._rows(query, *parameters, by_name=True):
            try:
                yield _record(row, self._seats)
            except (ValueError, TypeError, IndexError):
                raise damaged(self.folder, f"game {row['game']} cannot be read") from None

    def _rows(self, query: str, *parameters: object, by_name: bool = False) -> Iterator[Any]:
        """Stream a query on `stored`, which is this snapshot's part of the table `games`."""
        with self._connected() as database:
            # The version is looked up each time, since another process may migrate the store.
            games = f"{schema.select_games(database)} WHERE {self._condition}"
            database.create_function("hash", 1, hash)  # Long texts would be slow to sort.
            database.row_factory = sqlite3.Row if by_name else None
            yield from database.execute(
                f"WITH stored AS NOT MATERIALIZED ({games}) {query}", parameters
            )

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        with explaining_errors(self.folder), closing(read_only.connect(self._file)) as database:
            database.execute("BEGIN")  # So that all queries see the same tables.
            yield database


def _forfeits(values: Sequence[Any]) -> tuple[SeatForfeit, ...]:
    """`values` has a ply, a kind and a detail for each seat."""
    if not any(values):
        return ()
    seats = enumerate(zip(values[::3], values[1::3], values[2::3], strict=True))
    return tuple(
        sorted(SeatForfeit(ply, n, Termination(kind), why) for n, (ply, kind, why) in seats if kind)
    )


def _record(row: sqlite3.Row, seats: range) -> Record:
    def each(*columns: str) -> list[list[Any]]:
        return [[row[f"{column}_{seat + 1}"] for column in columns] for seat in seats]

    players, scores = zip(*each("player", "score"), strict=True)
    timing = each(
        "moves", "seconds", "max_seconds", "wall_seconds", "slowest_ply", "waited_seconds"
    )
    team_of = [row[f"team_{seat + 1}"] for seat in seats]
    teams = sorted(set(team_of) - {None})
    forfeits = chain(*each("forfeit_ply", "forfeit", "forfeit_detail"))
    return Record(
        players=players,
        scores=scores,
        termination=Termination(row["termination"]),
        setup=json.loads(row["setup"]),
        moves=tuple(json.loads(row["played"])),
        timing=tuple(Timing(*values) for values in timing),
        forfeits=_forfeits(list(forfeits)),
        round_number=row["round_number"],
        game=row["game"],
        time_left=tuple(map(tuple, json.loads(row["time_left"]))),
        opening=row["opening"],
        pair=row["pair"],
        teams=tuple(tuple(seat for seat in seats if team_of[seat] == team) for team in teams),
        seat_notes=tuple(
            {int(ply): note for ply, note in own.items()}
            for own in json.loads(row["seat_notes"] or "[]")
        ),
    )
