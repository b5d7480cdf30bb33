"""A `SimpleGame` class with its rules, as a `Game` of the full protocol."""

import inspect
import json
from collections.abc import Mapping, Sequence
from copy import deepcopy
from itertools import chain, islice, repeat
from random import Random
from typing import Any

from arena.game.colors import mistake_in_colors
from arena.game.places import last_frame_in, place
from arena.game.protocol import ORDINALS, Game, State
from arena.game.simple.base import SimpleGame
from arena.game.simple.chance import Chance
from arena.game.simple.mistakes import check_class, mistake, not_plain, shown
from arena.game.simple.perfect import class_attributes
from arena.game.simple.states import Definition, InTurns, Progress, Together
from arena.game.simple.view import DEFINITIONS
from arena.game.simultaneous import Simultaneous
from arena.game.views import ATOMS, is_plain, spelling

DEFAULT_MAX_MOVES = 10_000
"""Two strategies can keep up some games for ever, although random play ends them."""
_MOVES_AHEAD = 1000
_NO_MOVE = object()


class SimpleAdapter(Game):
    """Its `setup` is the seed of the game's generator, or `None` if the game has drawn nothing."""

    observer = "arena.game.simple.view:Observer"

    def __init__(self, definition: type[SimpleGame], rules: Mapping[str, Any] | None = None):
        """Without `rules`, it only tells the defaults, and none of the game's code runs."""
        check_class(definition)
        self.definition = definition
        self._defaults = _defaults(definition)
        self._key = f"{definition.__module__}:{definition.__qualname__}"
        DEFINITIONS[self._key] = definition
        self.rank_by, self.zero_sum = definition.rank_by, definition.zero_sum
        self.teams, self.openings = definition.teams, definition.openings
        self.colors = definition.colors
        self.has_secrets = not definition.perfect_information
        self.tags = () if self.has_secrets else ("simple:perfect_information",)
        self._rules = dict(self._defaults if rules is None else rules)
        self._has_lists = not ATOMS.issuperset(map(type, self._rules.values()))
        if rules is not None:
            self._read_settings()

    @property
    def rules(self) -> Mapping[str, Any]:
        return self._rules

    def with_rules(self, rules: Mapping[str, Any]) -> Game:
        typed = {key: _like(value, self._defaults.get(key)) for key, value in rules.items()}
        return SimpleAdapter(self.definition, typed)

    def start(self, rng: Random) -> State:
        return self.restore(f"{rng.getrandbits(128):032x}")

    def restore(self, setup: Any) -> State:
        if self.definition.simultaneous:
            return Simultaneous(Together(self._played, setup))
        return InTurns(self._played, setup)

    def new_game(self, rng: Random) -> SimpleGame:
        rules = self._rules
        return self.definition(rng, **(deepcopy(rules) if self._has_lists else rules))

    def require_plain(self, state: State) -> None:
        for seat in range(len(self.seats)):
            progress_of(state).require_plain(seat)

    def look_ahead(self, state: State, line: Sequence[Any]) -> None:
        """Play on as a search did, so that a bug there raises. Where `line` fails, play at random.

        A game that draws is played many times, since the search had other dice.
        """
        start, rng, steps = progress_of(state), Random(0), 0
        while start.termination is None and steps < _MOVES_AHEAD:
            game = start.game.copy()
            for wanted in islice(
                chain(line, repeat(None)), min(start.moves_to_limit, _MOVES_AHEAD)
            ):
                steps += 1
                if (move := random_move(game, rng, wanted)) is _NO_MOVE:
                    break
                game.play(move)
                game.copy().scores()

    def _read_settings(self) -> None:
        """Start a game, since `__init__` may refuse the rules, and may set the seats from them."""
        try:
            game = self.new_game(Chance(""))
        except ValueError as error:
            frame = last_frame_in(self.definition.__module__, error)
            where = f" ({place(frame.filename, frame.lineno)})" if frame else ""
            raise ValueError(f"{str(error).removesuffix('.')}{where}") from None
        for method in vars(game).keys() & {"legal_moves", "play", "scores", "view", "copy"}:
            text = f"self.{method} hides the method {method}(). Give the attribute another name."
            raise mistake(self.definition, "__init__", text)
        self.seats = _seat_names(game)
        if text := mistake_in_colors(self):
            raise mistake(self.definition, "colors", f"the game {text}.")
        self.has_move_limit = game.max_moves is not None
        most = DEFAULT_MAX_MOVES if game.max_moves is None else game.max_moves
        if type(most) is not int or most < 1:
            text = f"max_moves must be a whole number from 1 up, not {shown(most)}."
            raise mistake(self.definition, "", text)
        shown_too = () if self.has_secrets else class_attributes(self.definition)
        shows_limit = self.has_move_limit and not self.has_secrets
        self._played = Definition(
            self.definition, self._key, self.new_game, self.seats, most, shows_limit, shown_too
        )


def progress_of(state: State) -> Progress:
    inner = state.wrapped if isinstance(state, Simultaneous) else state
    assert isinstance(inner, Progress)
    return inner


def random_move(game: SimpleGame, rng: Random, wanted: Any = None) -> Any:
    """Return what `play` takes, unless the game is over. Take the `wanted` text if it is legal."""

    def choice(legal: list[Any], text: object) -> Any:
        return rng.choice([move for move in legal if spelling(move) == text] or legal or [_NO_MOVE])

    if not game.simultaneous:
        return choice(list(game.legal_moves()), wanted)
    texts = wanted if isinstance(wanted, dict) else {}
    legal = {seat: list(game.legal_moves(seat)) for seat in range(len(_seat_names(game)))}
    return {n: choice(moves, texts.get(str(n))) for n, moves in legal.items() if moves} or _NO_MOVE


def _defaults(definition: type[SimpleGame]) -> dict[str, Any]:
    parameters = list(inspect.signature(definition.__init__).parameters.values())[2:]
    defaults = {each.name: each.default for each in parameters if each.default is not each.empty}
    for name, default in defaults.items():
        if not is_plain(default):
            text = f"the default of the rule {name} has {not_plain(default)}"
            raise mistake(definition, "__init__", text)
    return defaults


def _like(value: Any, default: Any) -> Any:
    """A store or a TOML file turns tuples into lists, and the game must get the same each time."""
    if _as_json(value) == _as_json(default):
        return default
    if isinstance(value, list | tuple):
        first = default[0] if isinstance(default, list | tuple) and default else None
        items = [_like(item, first) for item in value]
        return tuple(items) if isinstance(default, tuple) else items
    return value


def _as_json(value: Any) -> str:
    return json.dumps(value, skipkeys=True, default=repr)


def _seat_names(game: SimpleGame) -> tuple[str, ...]:
    seats = game.seats
    names = ORDINALS[:seats] if isinstance(seats, int) else seats
    if isinstance(names, list | tuple) and all(isinstance(name, str) for name in names):
        wanted = seats if isinstance(seats, int) else len(names)
        if 2 <= wanted == len(set(names)) <= len(ORDINALS):
            return tuple(names)
    text = (
        f"seats must be a number from 2 to {len(ORDINALS)}, or that many different names, as in "
        f'("black", "white"), not {shown(seats)}.'
    )
    raise mistake(type(game), "", text)
