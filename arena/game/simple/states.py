"""A simple game in progress, as a `State`. All that a seat is told is decided here."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from marshal import dumps
from math import isfinite
from random import Random
from typing import Any, NamedTuple

from arena.errors import GameError
from arena.game.protocol import IllegalMove, Picture, State, Teams, Termination
from arena.game.simple import drawing
from arena.game.simple.base import SimpleGame
from arena.game.simple.chance import Chance
from arena.game.simple.mistakes import mistake, not_plain, shown
from arena.game.simple.perfect import Attributes
from arena.game.simple.view import News
from arena.game.simultaneous import SimultaneousState
from arena.game.views import is_plain, spelling
from arena.text import one_line

_TEXT = frozenset({str})
_PUNCTUATION = re.compile(r"""[\s,()\[\]'"]+""")


class Definition(NamedTuple):
    """What all games with the same class and rules have in common."""

    cls: type[SimpleGame]
    key: str
    new_game: Callable[[Random], SimpleGame]
    seats: tuple[str, ...]
    max_moves: int
    shows_limit: bool
    from_class: Sequence[str]
    """The properties and class attributes that a view has."""


class Progress:
    """What the two kinds of state share. `legal` has the moves of each seat that is to move."""

    def __init__(self, definition: Definition, seed: str | None) -> None:
        self._definition, self._seed, self._rng = definition, seed, Chance(seed or "")
        self._seats = range(len(definition.seats))
        self._is_open = definition.cls.perfect_information
        self.game = game = definition.new_game(self._rng)
        self.termination: Termination | None = None
        self.turns = 0
        self._from_class = definition.from_class
        self._attributes = Attributes(game, definition.key, self._rng) if self._is_open else None
        self._draws = 0
        self._after_turn()

    @property
    def setup(self) -> str | None:
        return self._seed if self._rng.draws else None

    @property
    def moves_to_limit(self) -> int:
        return self._definition.max_moves - self.turns

    @property
    def teams(self) -> Teams:
        return self.game.teams

    @property
    def scores(self) -> Sequence[float]:
        scores, seats = self._asked("scores"), self._seats
        with suppress(TypeError, LookupError):
            in_order = [scores[seat] for seat in seats]
            if len(scores) == len(seats) and all(map(isfinite, in_order)):
                return in_order
        raise self._mistake(
            "scores",
            f"scores() returns {shown(scores)}. It must return {len(seats)} numbers, one for each "
            f"seat, also while the game goes on. For example, return {(0,) * len(seats)} until it "
            "is over.",
        )

    def news_for(self, seat: int) -> News:
        added = {"seat": seat, "legal_moves": self.legal.get(seat, ())}
        for name in self._from_class:
            added[name] = getattr(self.game, name)
        if self._definition.shows_limit:
            added["moves_to_limit"] = self.moves_to_limit
        attributes = self._attributes
        try:
            if not attributes:  # Version 2 tells nothing but values.
                return dumps((self._shown(seat), added), 2), None
            public = self._shown(seat) if attributes.unshown else self.game.__dict__
            return dumps((public, added)), attributes.search  # It keeps a list that two share.
        except ValueError:
            self.require_plain(seat)
            raise

    def require_plain(self, seat: int) -> None:
        """`marshal` is much quicker than this, but it lets sets and NumPy's values through."""
        members = {**self._members(seat), "legal_moves": self.legal.get(seat, ())}
        for name, value in members.items():
            if not is_plain(value):
                raise self._not_plain(name, value)

    def _asked(self, method: str, *arguments: object) -> Any:
        """Call a method that a replay may call more or less often than the game did."""
        answer = getattr(self.game, method)(*arguments)
        if self._rng.draws != self._draws:
            raise self._drew_in(method)
        return answer

    def _drew_in(self, method: str) -> GameError:
        return self._mistake(
            method,
            f"{method} draws from rng, so a replay or a search would differ from the game. Draw in "
            "__init__ or play, and keep the result in an attribute.",
        )

    def _members(self, seat: int) -> dict[str, Any]:
        return self._shown(seat) | {name: getattr(self.game, name) for name in self._from_class}

    def _shown(self, seat: int) -> dict[str, Any]:
        if self._attributes:
            public = self.game.__dict__.copy()
            for name in self._attributes.unshown:
                del public[name]
            return public
        view = self._asked("view", seat)
        if isinstance(view, dict) and _TEXT.issuperset(map(type, view)):
            return dict(view)
        raise self._mistake(
            "view",
            f"view(seat) returns {shown(view)}. It must return a dict with text keys, as in "
            '{"hand": self.hands[seat]}.',
        )

    def _not_plain(self, name: str, value: Any) -> GameError:
        if name == "legal_moves":
            return self._mistake(name, f"legal_moves() has {not_plain(value)}")
        if not self._is_open:
            return self._mistake("view", f'"{name}" in the view has {not_plain(value)}')
        text = f"self.{name} has {not_plain(value)}"
        if not self._rng.draws:  # Chance may not decide a private attribute.
            text += f" Or call it self._{name}, so that strategies get it only in view.state()."
        return self._mistake(name if hasattr(type(self.game), name) else "__init__", text)

    def _picture(self, seat: int | None, caption: str) -> Picture:
        names = self._definition.seats
        if hasattr(type(self.game), "picture"):
            if not isinstance(picture := self._asked("picture", seat), Picture | str):
                text = f"picture(seat) returns {shown(picture)}. It must return a Picture or text."
                raise self._mistake("picture", text)
            return drawing.completed(picture, caption, names)
        viewers = [seat or 0] if self._is_open or seat is not None else self._seats
        return drawing.of_views([self._members(viewer) for viewer in viewers], caption, names)

    def _legal_move(self, seat: int, text: str) -> Any:
        """A person may leave out a tuple's brackets, commas and quotes, and type `2 3`."""
        legal = self.legal[seat]
        for move in legal:
            if f"{move}" == text:
                return move
        for read in (str, _words):
            wanted = read(text)
            if len(found := [move for move in legal if read(spelling(move)) == wanted]) == 1:
                return found[0]
        moves = one_line(", ".join(map(spelling, legal)), 100)
        raise IllegalMove(
            f"{one_line(text, 40) or 'nothing'} is not one of the legal moves: {moves}"
        )

    def _play(self, move: Any) -> None:
        try:
            self.game.play(move)
        except IllegalMove as error:  # It must not pass for the player's fault.
            raise self._mistake(
                "play",
                f"play refuses {shown(move)}, which legal_moves offered: {error}. Arena has "
                "already checked the move, so correct legal_moves.",
            ) from error
        self.turns += 1
        self._after_turn(move)

    def _after_turn(self, move: Any = None) -> None:
        draws = self._rng.draws
        self.legal: dict[int, list[Any]] = self._legal_by_seat()
        if not self.legal or self.turns >= self._definition.max_moves:
            self.termination = Termination.MOVE_LIMIT if self.legal else Termination.FINISHED
            self.legal = {}
        if self._rng.draws != draws:
            raise self._drew_in("legal_moves")
        attributes = self._attributes
        if attributes and (attributes.private or self.game.__dict__.keys() != attributes.names):
            twin = partial(self._twin, attributes, move) if draws != self._draws else None
            attributes.update("play" if self.turns else "__init__", twin)
        self._draws = draws

    def _twin(self, attributes: Attributes, move: Any) -> SimpleGame | None:
        """Return the game as other draws in the last turn would have left it."""
        if self.turns:
            return attributes.after_other_draws(move)
        return self._definition.new_game(Chance("twin"))

    def _legal_by_seat(self) -> dict[int, list[Any]]:
        raise NotImplementedError

    def _listed(self, moves: Any) -> list[Any]:
        if hasattr(moves, "__iter__"):
            return list(moves)
        text = f"legal_moves returns {shown(moves)}. It must return a list, which may be empty."
        raise self._mistake("legal_moves", text)

    def _mistake(self, member: str, text: str) -> GameError:
        return mistake(self._definition.cls, member, text)


class InTurns(Progress, State):
    to_move = 0
    _last: tuple[int, str] | None = None

    def _legal_by_seat(self) -> dict[int, list[Any]]:
        moves = self.game.legal_moves()
        if not (moves := moves if type(moves) is list else self._listed(moves)):
            return {}
        if (seat := self.game.to_move) not in self._seats:
            raise self._mistake(
                "play" if self.turns else "__init__",
                f"to_move is {shown(seat)}. It must be the number of a seat, from 0 to "
                f"{self._seats[-1]}.",
            )
        self.to_move = seat = int(seat)
        return {seat: moves}

    def apply(self, move: str) -> str:
        seat = self.to_move
        chosen = self._legal_move(seat, move)
        move = chosen if type(chosen) is str else spelling(chosen)
        self._last = seat, move
        self._play(chosen)
        return move

    def picture(self, seat: int | None) -> Picture:
        if not self._last:
            return self._picture(seat, "")
        mover, move = self._last
        is_known = self._is_open or seat in (None, mover)
        return self._picture(seat, f"plays {move}" if is_known else "has moved")


class Together(Progress, SimultaneousState):
    @property
    def movers(self) -> Sequence[int]:
        return list(self.legal)

    def _legal_by_seat(self) -> dict[int, list[Any]]:
        by_seat = ((seat, self._listed(self.game.legal_moves(seat))) for seat in self._seats)
        return {seat: moves for seat, moves in by_seat if moves}

    def check_move(self, seat: int, move: str) -> str:
        return spelling(self._legal_move(seat, move))

    def apply_turn(self, moves: Mapping[int, str]) -> None:
        self._play({seat: self._legal_move(seat, move) for seat, move in moves.items()})

    def picture(self, seat: int | None) -> Picture:
        return self._picture(seat, "")


def _words(text: str) -> list[str]:
    return _PUNCTUATION.sub(" ", text).split()
