"""Random games that test a game against the promises in docs/reference/games.md."""

import json
import marshal
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from random import Random
from typing import Any, NamedTuple

from arena.errors import ArenaError, GameError
from arena.game import Cell, Game, IllegalMove, Observer, Picture, Simultaneous, State
from arena.game.colors import is_color, mistake_in_colors
from arena.game.places import explained, place_of
from arena.game.simple.adapter import SimpleAdapter
from arena.game.views import is_plain, odd_type
from arena.referee.observer import import_object
from arena.referee.own_game import defining_class
from arena.referee.plugins.games import check_members, game_errors, is_in_one_file
from arena.referee.values import final_scores, plain_teams, plain_termination, to_json, worst_score
from arena.results.moves import shared_move_columns
from arena.runner.game_trial import playouts
from arena.text import describe_error

_NONSENSE = ("", "no such move", "9" * 5000, "\0", "\N{FROG FACE}")
_BRANCHES_A_GAME, _MOVES_A_BRANCH = 3, 8
_ARENAS_DTYPES = ("player", "seat", "termination", "score")
MAX_MOVES = 100_000


def play_out(name: str, game: Game, seed: int, max_moves: int = MAX_MOVES) -> playouts.Playout:
    """Play a quick game. If that fails, the whole test may well name the cause better."""
    try:
        return playouts.play_out(game, seed, max_moves)
    except ArenaError:
        raise
    except Exception:
        check(name, game, [seed], max_moves)
        with game_errors(name, game):
            raise


def check(name: str, game: Game, seeds: Iterable[int], max_moves: int = MAX_MOVES) -> None:
    """Play a game for each seed, and raise an `ArenaError` at the first broken promise."""
    with _reporting(name, game):
        _check_names(game)
        # Workers and replays are given the rules as the store keeps them.
        stored = game.with_rules(_as_stored(dict(game.rules)))
    for seed in seeds:
        one = _GameCheck(game, stored, seed)
        with _reporting(name, game, one):
            one.play(max_moves)
            one.repeat()
            one.try_other_moves()


class _BrokenPromise(Exception):
    """The message completes a sentence that starts with the game's name."""


def _require(condition: object, otherwise: str) -> None:
    if not condition:
        raise _BrokenPromise(otherwise)


@contextmanager
def _reporting(name: str, game: Game, check: "_GameCheck | None" = None) -> Iterator[None]:
    try:
        yield
    except ArenaError:
        raise
    except Exception as error:
        what = error if isinstance(error, _BrokenPromise) else f"failed: {describe_error(error)}"
        where = f" That is with seed={check.seed}, after {check.ply} moves." if check else ""
        text = f"{str(what).removesuffix('.')}.{where}"
        if not is_in_one_file(game):
            raise ArenaError(f"The game {name} {text}") from error
        definition = defining_class(game)
        own = explained(definition.__module__, error, f" after {check.ply} moves" if check else "")
        raise GameError(own or f"{place_of(definition)}: the game {text}") from error


class _Turn(NamedTuple):
    """A position of the random game, and the move that was made from it."""

    snapshot: object
    setup: Any
    news: Any
    legal_moves: list[str]
    move: str


class _GameCheck:
    def __init__(self, game: Game, stored: Game, seed: int) -> None:
        self._game = game
        self._stored = stored
        self._seats = range(len(game.seats))
        self._rng = Random(f"moves {seed}")
        self._turns: list[_Turn] = []
        self.seed = seed
        self.ply = 0

    def play(self, max_moves: int) -> None:
        """Play a game as a tournament would, and check each position."""
        state = self._game.start(Random(self.seed))
        _require(not hasattr(state, "apply_turn"), "must wrap its state, as in Simultaneous(state)")
        for member in ("to_move", "termination", "scores", "setup"):
            _require(hasattr(state, member), f"has a state with no {member}. Set it in __init__")
        details = []
        observers: list[Observer] = [import_object(self._game.observer)() for _ in self._seats]
        while state.termination is None:
            _require(self.ply < max_moves, "does not end. Use Termination.MOVE_LIMIT")
            _require(state.to_move in self._seats, f"has no seat {state.to_move!r} to move")
            snapshot = self._snapshot(state)
            observer, news = observers[state.to_move], self._as_sent(state.news_for(state.to_move))
            legal = [observer.spell(move) for move in observer.observe(deepcopy(news)).legal_moves]
            _require(legal, "gives the seat to move no legal_moves")
            _require(all(isinstance(move, str) for move in legal), "must spell a move as text")
            setup = _as_stored(state.setup)
            self._refuse_nonsense(state, legal, snapshot)
            move = _apply_legal(state, self._rng.choice(legal))
            self._turns.append(_Turn(snapshot, setup, news, legal, move))
            self.ply += 1
            details.append(tuple(state.move_details()))
        _check_rows("move_details", details, self._game.move_columns)
        self._check_end(state, observers)

    def _refuse_nonsense(self, state: State, legal: list[str], snapshot: object) -> None:
        for text in (text for text in _NONSENSE if text not in legal):
            try:
                state.apply(text)
            except IllegalMove:
                continue
            except Exception as error:
                raise _BrokenPromise(
                    f"must raise IllegalMove for {text[:20]!r}, not {describe_error(error)}"
                ) from error
            raise _BrokenPromise(f"accepts {text[:20]!r}, which is not a legal move")
        _require(self._snapshot(state) == snapshot, "is changed by an illegal move")

    def _check_end(self, state: State, observers: Sequence[Observer]) -> None:
        plain_termination(state.termination)
        self._end = self._snapshot(state)
        for seat, observer in enumerate(observers):
            list(observer.observe(self._as_sent(state.news_for(seat))).legal_moves)
        lowest, worst = min(final_scores(state, len(self._seats))), worst_score(self._game)
        _require(worst is None or lowest >= worst, f"gives {lowest}, below its worst_score {worst}")
        plain_teams(getattr(state, "teams", ()), len(self._seats))
        self._setup = _as_stored(state.setup)
        rows = self._game.setup_rows(self._setup)
        _require(all(row[0] in self._seats for row in rows), "must start setup_rows with a seat")
        _check_rows("setup_rows", (row[1:] for row in rows), self._game.setup_columns)

    def repeat(self) -> None:
        """Play the same moves again: from the seed, the setup, and a setup in mid-game."""
        whole, middle = len(self._turns), len(self._turns) // 2
        chance = (
            "draws chance from somewhere other than rng, or keeps state between games. Take all "
            "chance from rng, and make each game's lists and dicts anew when it starts"
        )
        self._follow(self._stored.start(Random(self.seed)), whole, chance)
        differs = "is not the same again after restore. Record all of its chance in setup"
        self._follow(self._stored.restore(self._setup), whole, differs)
        if self._turns:  # A stand-in catches up in this way.
            self._follow(self._stored.restore(self._turns[middle].setup), middle, differs)

    def _follow(self, state: State, plies: int, otherwise: str) -> None:
        snapshots = [*(turn.snapshot for turn in self._turns), self._end]
        for ply, turn in enumerate(self._turns[:plies]):
            self.ply = ply
            _require(self._snapshot(state) == turn.snapshot, otherwise)
            news = self._as_sent(state.news_for(state.to_move))
            _require(repr(self._plain_part(news)) == repr(self._plain_part(turn.news)), otherwise)
            recorded = state.apply(turn.move)
            _require(recorded == turn.move, "does not keep a recorded move's spelling")
        self.ply = plies
        _require(self._snapshot(state) == snapshots[plies], otherwise)

    def try_other_moves(self) -> None:
        """At a few positions, try more of the legal moves. A pending one must show to nobody."""
        plies = range(len(self._turns))
        for ply in self._rng.sample(plies, min(_BRANCHES_A_GAME, len(plies))):
            self.ply = ply
            legal, seen_by_others = self._turns[ply].legal_moves, set()
            for move in self._rng.sample(legal, min(_MOVES_A_BRANCH, len(legal))):
                state = self._game.start(Random(self.seed))
                for turn in self._turns[:ply]:
                    state.apply(turn.move)
                others = [seat for seat in self._seats if seat != state.to_move]
                _apply_legal(state, move)
                if isinstance(state, Simultaneous) and state.has_pending_moves:
                    seen = [
                        (self._plain_part(state.news_for(seat)), _plain(state.picture(seat)))
                        for seat in others
                    ]
                    seen_by_others.add(repr((seen, state.scores)))
            is_hidden = len(seen_by_others) <= 1
            _require(is_hidden, "shows a pending move. check_move must change nothing")

    def _as_sent(self, news: Any) -> Any:
        """Return news as a strategy's process gets it."""
        if not is_plain(plain := self._plain_part(news)):
            kind = odd_type(plain).__name__
            raise _BrokenPromise(f"must send plain data as news, not a value of type {kind}")
        return marshal.loads(marshal.dumps(news))

    def _plain_part(self, news: Any) -> Any:
        """A simple game's news is bytes, which can differ for equal positions."""
        return marshal.loads(news[0]) if isinstance(self._game, SimpleAdapter) else news

    def _snapshot(self, state: State) -> object:
        """Check the pictures, and return them with all else that a replay shows."""
        if isinstance(self._game, SimpleAdapter):
            self._game.require_plain(state)
        pictures = [state.picture(viewer) for viewer in (None, *self._seats)]
        for picture in pictures:
            _check_picture(picture, self._seats)
        to_move = state.to_move if state.termination is None else None
        return to_move, final_scores(state, len(self._seats)), [*map(_plain, pictures)]


def _apply_legal(state: State, move: str) -> str:
    try:
        recorded = state.apply(move)
    except IllegalMove as error:
        raise _BrokenPromise(
            f"refuses {move!r}, which is in legal_moves: {str(error).removesuffix('.')}. apply "
            "gets a move as text, which by default is str(move)"
        ) from None
    _require(isinstance(recorded, str), "must return the move as text from apply")
    return recorded


def _plain(picture: Picture) -> object:
    """Return a copy that stays as it is, even if the game goes on drawing in the same grid."""
    return picture._replace(grid=tuple(map(tuple, picture.grid)))


def _as_stored(value: Any) -> Any:
    return json.loads(to_json(value))


def _check_names(game: Game) -> None:
    check_members(game)
    _require(not (mistake := mistake_in_colors(game)), mistake)
    for member in ("seats", "tags"):
        _require(not isinstance(getattr(game, member), str), f"must give {member} as a tuple")
    _require("draw" not in game.seats, 'has a seat "draw", which is an outcome in seats.csv')
    taken = set(shared_move_columns(len(game.seats))).intersection(game.move_columns)
    taken |= {"game", "player", "seat"}.intersection(game.setup_columns)
    _require(not taken, f"names a column as Arena does: {', '.join(sorted(taken))}")


def _check_picture(picture: Picture, seats: range) -> None:
    _require(isinstance(picture, Picture), "must return a Picture from picture")
    for field in ("caption", "text", "svg", "chapter"):
        is_text = isinstance(getattr(picture, field), str)
        _require(is_text, f"must give a picture's {field} as text")
    labels = [*picture.rows, *picture.columns]
    _require(all(isinstance(label, str) for label in labels), "must label with text")
    _require(not picture.svg or "<svg" in picture.svg, "must give a whole <svg> element as svg")
    for cell in {cell for row in picture.grid for cell in row}:
        _require(isinstance(cell, Cell), "must fill a picture's grid with Cell objects")
        _require(cell.seat in (None, *seats), f"draws {cell}, whose seat does not exist")
        is_fill = cell.fill in ("plain", "light") or is_color(cell.fill)
        _require(is_fill, f'draws the fill {cell.fill!r}, which is not "plain", "light" or a color')
        _require(len(cell.text) <= 3, f"draws {cell.text!r}, which is over three characters")
    height, width = len(picture.grid), max(map(len, picture.grid), default=0)
    _require(all(len(row) == width for row in picture.grid), "draws rows of different lengths")
    labeled = len(picture.rows) in (0, height) and len(picture.columns) in (0, width)
    _require(labeled, "must label all rows of a grid or none, and likewise its columns")
    if picture.focus:
        row, column = picture.focus
        _require(0 <= row < height and 0 <= column < width, "has a focus outside its grid")


def _check_rows(source: str, rows: Iterable[Sequence[Any]], columns: Mapping[str, str]) -> None:
    """Check that pandas can hold these values of a game's own columns."""
    rows = list(rows)
    _require(all(len(row) == len(columns) for row in rows), f"has {source} that miss its columns")
    for place, (name, dtype) in enumerate(columns.items()):
        import pandas as pd  # Few games have columns, and a trial starts much sooner without it.

        values: Any = pd.Series([row[place] for row in rows], dtype=object)
        try:
            values.astype("object" if dtype in _ARENAS_DTYPES else dtype)
        except (TypeError, ValueError, OverflowError) as error:
            raise _BrokenPromise(
                f"has {source} that do not fit the column {name}: {describe_error(error)}"
            ) from error
