"""An OpenSpiel game behind the game protocol: its parameters are the rules."""

from collections.abc import Mapping
from functools import cached_property
from random import Random
from typing import Any, NoReturn

import pyspiel

from arena.game import ORDINALS, Game, Simultaneous, State
from arena.game.openspiel import loading
from arena.game.openspiel.boards import COLORS
from arena.game.openspiel.loading import Parameters
from arena.game.openspiel.states import (
    Draw,
    SequentialGameState,
    SimultaneousGameState,
    hides_nothing,
)
from arena.game.openspiel.traits import fixed_teams, is_zero_sum, wins_are_alike

_SEARCHABLE = "openspiel:perfect_information"
# In these games OpenSpiel's player 0 is Black, who moves second.
_BLACK_AND_WHITE = {
    *("chess", "antichess", "crazyhouse", "dark_chess", "kriegspiel", "rbc"),
    "einstein_wurfelt_nicht",
}


def offer(name: str, parameters: Parameters) -> Game:
    """Return the game, or else one that is refused unless `[rules]` make it playable."""
    try:
        return OpenSpielGame(name, parameters)
    except ValueError:
        if not parameters.keys() <= _all_rules(name, {}).keys():
            raise
        return _NeedsRules(name, parameters)


def _all_rules(name: str, parameters: Mapping[str, Any]) -> Parameters:
    """Return each parameter that the game takes, with `None` for one that has no value."""
    taken = loading.kinds()[name].parameter_specification
    return {key: parameters.get(key) for key in taken}


def _as_parameters(name: str, rules: Mapping[str, Any], before: Mapping[str, Any]) -> Parameters:
    """Undo `_all_rules`. An inner game may be given as a game string, or as changes to it."""
    parameters = {}
    for key, default in loading.kinds()[name].parameter_specification.items():
        value = rules.get(key)
        if isinstance(default, dict) and isinstance(value, str):
            inner_name, inner = loading.parse(value)
            value = {**inner, "name": inner_name}
        elif isinstance(value, dict) and "name" not in value:
            value = {**(before.get(key) or {}), **value}
        elif isinstance(default, float) and type(value) is int:
            value = float(value)
        if value is not None:
            parameters[key] = value
    return parameters


class _NeedsRules(Game):
    def __init__(self, name: str, parameters: Parameters) -> None:
        self._name = name
        self._rules = _all_rules(name, parameters)

    @property
    def rules(self) -> Mapping[str, Any]:
        return self._rules

    def with_rules(self, rules: Mapping[str, Any]) -> Game:
        return OpenSpielGame(self._name, _as_parameters(self._name, rules, self._rules))

    def start(self, rng: Random) -> NoReturn:
        raise ValueError("it cannot be played with these rules")

    def restore(self, setup: Any) -> NoReturn:
        self.start(Random())


class OpenSpielGame(Game):
    """Its returns are the scores."""

    observer = "arena.game.openspiel.view:Observer"
    rules_version = f"open_spiel {pyspiel.__version__}"

    def __init__(self, name: str, parameters: Parameters) -> None:
        self._name = name
        self._game = loading.load(name, parameters)
        loading.check_playable(self._game, name, parameters)
        # Some wrappers report their inner game's parameters in place of their own.
        self._rules = _all_rules(name, {**parameters, **self._game.get_parameters()})
        self._kind = self._game.get_type()
        self.move_columns = {"action": "category"}
        self.seats = ORDINALS[: self._game.num_players()]
        names = set(loading.with_inner_games(name, parameters))
        if names & _BLACK_AND_WHITE:
            self.seats = ("black", "white")
        self.colors = COLORS.get(name, ())
        self.zero_sum = is_zero_sum(self._game, names)
        self.rank_by = "wins" if self.zero_sum and wins_are_alike(self._game, names) else "score"
        self.teams = fixed_teams(self._game, names)
        self.has_secrets = not hides_nothing(self._kind)
        self.worst_score = self._game.min_utility()

    @property
    def rules(self) -> Mapping[str, Any]:
        return self._rules

    def with_rules(self, rules: Mapping[str, Any]) -> Game:
        if rules == self._rules:
            return self
        return OpenSpielGame(self._name, _as_parameters(self._name, rules, self._rules))

    @cached_property
    def tags(self) -> tuple[str, ...]:  # type: ignore[override]
        in_turns = self._kind.dynamics.name == "SEQUENTIAL"
        # A strategy in the sandbox could not read a game's file.
        searchable = in_turns and hides_nothing(self._kind) and "filename" not in self._rules
        return (_SEARCHABLE,) if searchable else ()

    @cached_property
    def _spelling(self) -> str:
        given = _as_parameters(self._name, self._rules, {})
        defaults = loading.kinds()[self._name].parameter_specification
        changed = {key: value for key, value in given.items() if value != defaults[key]}
        short, full = (loading.spell(self._name, each) for each in (changed, given))
        return short if loading.loads_as(short, self._game) else full

    def start(self, rng: Random) -> State:
        def draw(outcomes: list[tuple[int, float]]) -> int:
            return rng.choices(outcomes, [chance for _, chance in outcomes])[0][0]

        return self._state(draw)

    def restore(self, setup: Any) -> State:
        recorded = iter(setup)
        return self._state(lambda outcomes: int(next(recorded)))

    def _state(self, draw: Draw) -> State:
        if self._kind.dynamics.name == "SEQUENTIAL":
            return SequentialGameState(self._game, self._spelling, self.seats, draw)
        return Simultaneous(SimultaneousGameState(self._game, self._spelling, self.seats, draw))
