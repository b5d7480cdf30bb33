"""A simple game in progress, as a `State`. All that a seat is told is decided here."""

import pickle
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from inspect import getattr_static
from math import isfinite
from random import Random
from typing import Any, NamedTuple

from arena.errors import GameError
from arena.game.protocol import IllegalMove, Picture, State, Teams, Termination
from arena.game.simple import drawing
from arena.game.simple.base import SimpleGame
from arena.game.simple.chance import Chance, packed, unpacked
from arena.game.simple.mistakes import mistake, not_plain, shown
from arena.game.simultaneous import SimultaneousState
from arena.game.views import is_plain, spelling
from arena.text import describe_error, one_line

_PUNCTUATION = re.compile(r"""[\s,()\[\]'"]+""")


class Definition(NamedTuple):
    """What all games with the same class and rules have in common."""

    cls: type[SimpleGame]
    key: str
    new_game: Callable[[Random], SimpleGame]
    seats: tuple[str, ...]
    max_moves: int


class Progress:
    """What the two kinds of state share. `legal` has the moves of each seat that is to move."""

    def __init__(self, definition: Definition, seed: str | None) -> None:
        self._definition, self._seed, self._rng = definition, seed, Chance(seed or "")
        self._seats = range(len(definition.seats))
        self._is_open = definition.cls.perfect_information
        self.game = definition.new_game(self._rng)
        self.legal: dict[int, list[Any]] = {}
        self.termination: Termination | None = None
        self._turns = self._draws = 0
        self._position = b""
        self._after_turn(lambda: definition.new_game(Chance("twin")), "__init__")

    @property
    def setup(self) -> str | None:
        return self._seed if self._rng.draws else None

    @property
    def teams(self) -> Teams:
        return self.game.teams

    @property
    def scores(self) -> Sequence[float]:
        scores, seats = self._asked("scores"), self._seats
        with suppress(TypeError, LookupError):
            if len(scores) == len(seats) and all(isfinite(scores[seat]) for seat in seats):
                return [scores[seat] for seat in seats]
        raise self._mistake(
            "scores",
            f"scores() returns {shown(scores)}. It must return {len(seats)} numbers, one for each "
            f"seat, also while the game goes on. For example, return {(0,) * len(seats)} until it "
            "is over.",
        )

    def news_for(self, seat: int) -> Any:
        members = {**self._members(seat), "seat": seat, "legal_moves": self.legal.get(seat, ())}
        if not is_plain(list(members.values())):
            raise self._not_plain(members)
        return members, (self._definition.key, self._position) if self._is_open else None

    def _asked(self, method: str, *arguments: object) -> Any:
        """Call a method that a replay may call more or less often than the game did."""
        answer = getattr(self.game, method)(*arguments)
        if self._rng.draws != self._draws:
            raise self._mistake(
                method,
                f"{method} draws from rng, so a replay would differ from the game. Draw in "
                "__init__ or play, and keep the result in an attribute.",
            )
        return answer

    def _members(self, seat: int) -> Mapping[str, Any]:
        game = self.game
        if not self._is_open:
            view = self._asked("view", seat)
            if isinstance(view, dict) and all(type(key) is str for key in view):
                return view
            raise self._mistake(
                "view",
                f"view(seat) returns {shown(view)}. It must return a dict with text keys, as in "
                '{"hand": self.hands[seat]}.',
            )
        definition: type = type(game)
        members = {name: getattr(game, name) for name in _class_attributes(definition)}
        for name, value in vars(game).items():
            if name[0] != "_" and value is not self._rng:
                members[name] = value
        if "state" in members:
            text = "self.state would hide view.state(). Give the attribute another name."
            raise self._mistake("__init__", text)
        return members

    def _not_plain(self, members: Mapping[str, Any]) -> GameError:
        name, value = next(item for item in members.items() if not is_plain(item[1]))
        if name == "legal_moves":
            return self._mistake(name, f"legal_moves() has {not_plain(value)}")
        if not self._is_open:
            return self._mistake("view", f'"{name}" in the view has {not_plain(value)}')
        return self._mistake(
            name if hasattr(type(self.game), name) else "__init__",
            f"self.{name} has {not_plain(value)} Or call it self._{name}, which keeps it out of "
            "the view.",
        )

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
            if str(move) == text:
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
        def twin() -> SimpleGame:
            game = unpacked(type(self.game), before, Chance(f"twin {self._turns}"))
            game.play(move)
            return game

        before = self._position
        try:
            self.game.play(move)
        except IllegalMove as error:  # It must not pass for the player's fault.
            raise self._mistake(
                "play",
                f"play refuses {shown(move)}, which legal_moves offered: {error}. Arena has "
                "already checked the move, so correct legal_moves.",
            ) from error
        self._turns += 1
        self._after_turn(twin, "play")

    def _after_turn(self, twin: Callable[[], SimpleGame], method: str) -> None:
        """`twin` returns the game as it would be if chance had drawn otherwise in this turn."""
        if self._is_open and self._rng.draws != self._draws:
            self._refuse_hidden_chance(twin, method)
        self.legal = self._legal_by_seat()
        self._draws = self._rng.draws
        if not self.legal:
            self.termination = Termination.FINISHED
        elif self._turns >= self._definition.max_moves:
            self.legal, self.termination = {}, Termination.MOVE_LIMIT
        if self._is_open:
            try:
                self._position = packed(self.game)
            except (pickle.PicklingError, AttributeError, TypeError) as error:
                raise self._mistake(
                    method,
                    f"an attribute cannot be copied for view.state(): {describe_error(error)}. "
                    "Keep only data in the attributes, and no functions or open files.",
                ) from None

    def _legal_by_seat(self) -> dict[int, list[Any]]:
        raise NotImplementedError

    def _listed(self, moves: Any) -> list[Any]:
        if hasattr(moves, "__iter__"):
            return list(moves)
        text = f"legal_moves returns {shown(moves)}. It must return a list, which may be empty."
        raise self._mistake("legal_moves", text)

    def _refuse_hidden_chance(self, twin: Callable[[], SimpleGame], method: str) -> None:
        """`view.state()` has the private attributes too, so chance must not decide those."""
        own = vars(self.game)
        private = [name for name in own if name[0] == "_" and own[name] is not self._rng]
        other = vars(twin()) if private else {}
        for name in private:
            if name not in other or not _are_alike(own[name], other[name]):
                raise self._mistake(
                    method,
                    f"chance decides the private attribute self.{name}, and view.state() would "
                    f"give it away. If the players may know it, call it self.{name.lstrip('_')}. "
                    "If it lies in the future, such as a shuffled deck, keep rng and draw when "
                    "the time comes. If it is a secret, write view(seat) in place of "
                    "perfect_information.",
                )

    def _mistake(self, member: str, text: str) -> GameError:
        return mistake(self._definition.cls, member, text)


class InTurns(Progress, State):
    to_move = 0
    _last: tuple[int, str] | None = None

    def _legal_by_seat(self) -> dict[int, list[Any]]:
        if not (moves := self._listed(self.game.legal_moves())):
            return {}
        if (seat := self.game.to_move) not in self._seats:
            raise self._mistake(
                "play" if self._turns else "__init__",
                f"to_move is {shown(seat)}. It must be the number of a seat, from 0 to "
                f"{self._seats[-1]}.",
            )
        self.to_move = int(seat)
        return {self.to_move: moves}

    def apply(self, move: str) -> str:
        seat = self.to_move
        chosen = self._legal_move(seat, move)
        self._last = seat, spelling(chosen)
        self._play(chosen)
        return self._last[1]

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


@cache
def _class_attributes(definition: Any) -> list[str]:
    """Name the public properties, and the attributes that start with a value from the class."""
    names = [] if definition.simultaneous else ["to_move"]
    for name in dir(definition):
        if not (name.startswith("_") or name.isupper() or hasattr(SimpleGame, name)):
            value = getattr_static(definition, name)
            if isinstance(value, property) or is_plain(value):
                names.append(name)
    return names


def _words(text: str) -> list[str]:
    return _PUNCTUATION.sub(" ", text).split()


def _are_alike(one: Any, other: Any) -> bool:
    """NumPy's arrays and objects with no `__eq__` are compared by their pickles."""
    with suppress(ValueError):
        if one == other:
            return True
    return pickle.dumps(one) == pickle.dumps(other)
