"""Frog Finder behind the game protocol, registered like any other game."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from random import Random
from typing import Any

import arena
from arena import game
from arena.frogfinder.drawing import Canvas
from arena.frogfinder.moves import COLORS, MOVES, NAMES, Move, Square, board, event
from arena.frogfinder.rules import Rules
from arena.frogfinder.state import State


@arena.hookimpl
def arena_game_names() -> list[str]:
    return ["frogfinder"]


@arena.hookimpl
def arena_game(name: str) -> game.Game | None:
    return FrogFinder(Rules()) if name == "frogfinder" else None


class FrogFinder(game.Game):
    """A two-player Minesweeper with hidden frogs."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._settings = asdict(rules)
        self.seats = ("red", "blue")
        self.observer = "arena.frogfinder.observer:Observer"
        self.move_help = "Type shoot c3 or guess c3; s c3 and g c3 will do."
        self.setup_columns = {"square": "category", "col": "int64", "row": "int64"}
        self.move_columns = {
            "action": "category",
            **self.setup_columns,
            "outcome": "category",
            "adjacent": "Int64",
        }

    @property
    def rules(self) -> Mapping[str, Any]:
        return self._settings

    def with_rules(self, rules: Mapping[str, Any]) -> game.Game:
        return FrogFinder(Rules(**rules))

    def start(self, rng: Random) -> game.State:
        each = self._rules.frogs
        frogs = rng.sample(list(board(self._rules.size)), 2 * each)
        return RefereeState(State(frogs[:each], frogs[each:], self._rules), self._settings)

    def restore(self, setup: Any) -> game.State:
        return RefereeState(State(setup["red"], setup["blue"], self._rules), self._settings)

    def setup_rows(self, setup: Any) -> Sequence[Sequence[Any]]:
        return [
            (seat, name, *Square.parse(name))
            for seat, color in enumerate(COLORS)
            for name in setup[color]
        ]


class RefereeState(game.State):
    """A `State` as the referee needs it: moves as text, and each seat told only what is new."""

    # Plain attributes, which the referee reads at every move.
    to_move: int = 0
    termination: game.Termination | None = None

    def __init__(self, state: State, settings: Mapping[str, Any]) -> None:
        self._state = state
        self._frogs = [[NAMES[frog] for frog in sorted(frogs)] for frogs in state._frogs]
        self._openings: list[Any] = [(settings, seat, self._frogs[seat]) for seat in (0, 1)]
        self._untold: list[list[tuple[str, int | str]]] = [[], []]
        self._canvas: Canvas | None = None

    @property
    def scores(self) -> tuple[float, float]:
        red, blue = self._state._points
        return red, blue

    @property
    def setup(self) -> Any:
        return {"red": self._frogs[0], "blue": self._frogs[1]}

    def news_for(self, seat: int) -> Any:
        news = self._openings[seat], self._untold[seat], tuple(self._state._points)
        self._openings[seat], self._untold[seat] = None, []
        return news

    def apply(self, move: str) -> str:
        try:
            parsed = MOVES[move]
        except KeyError:
            parsed = _parse(move)
            move = str(parsed)
        played = move, self._state._play(parsed)
        red, blue = self._untold
        red.append(played)
        blue.append(played)
        self.to_move ^= 1
        self.termination = self._state._end
        return move

    def picture(self, seat: int | None) -> game.Picture:
        if not self._canvas:
            own = {n: dict.fromkeys(frogs, n) for n, frogs in enumerate(self._state._frogs)}
            known: dict[int | None, dict[Square, int]] = {None: self._state._owners}
            self._canvas = Canvas(self._state.rules.size, known | own)
        return self._canvas.picture(seat, self._state._log)

    def move_details(self) -> Sequence[Any]:
        _, (action, square), outcome, count = event(True, self._state._log[-1])
        return action.value, str(square), *square, outcome.value, count


def _parse(text: str) -> Move:
    try:
        return Move.parse(text)
    except ValueError as error:
        raise game.IllegalMove(str(error)) from None
