"""An environment behind the game protocol: its function's keywords are the rules."""

from collections.abc import Mapping
from copy import copy, deepcopy
from functools import cache, partial
from importlib import metadata
from random import Random
from typing import Any, NamedTuple

from arena.game import ORDINALS, Game, Simultaneous, State
from arena.game.pettingzoo import finding, trial
from arena.game.pettingzoo.episodes import Episode, Unfit
from arena.game.pettingzoo.making import Maker
from arena.game.pettingzoo.states import InTurns, Together
from arena.game.pettingzoo.traits import CLASSICS, Traits
from arena.game.pettingzoo.trial import SEED_FOR_NONE

MAX_STEPS = 10_000
_CLASSIC_TRIAL_STEPS = 4
_trials: dict[str, trial.Findings] = {}
"""By recipe, since one command loads its game many times."""


class PettingZooGame(Game):
    """An environment of PettingZoo. Each agent's rewards add up to its score."""

    observer = "arena.game.pettingzoo.view:Observer"

    def __init__(self, name: str) -> None:
        """It only tells its default rules, which may be unplayable. `with_rules` lets it play."""
        self._name, self.wrapped_module = name, _maker(name).module
        classic = self.wrapped_module.removeprefix(finding.CLASSIC)
        self._is_classic = classic != self.wrapped_module and classic in CLASSICS
        self._traits = traits = CLASSICS[classic] if self._is_classic else Traits()
        self.rank_by, self.zero_sum = traits.rank_by, traits.zero_sum
        self.has_secrets, self.colors = traits.has_secrets, traits.colors
        self.move_help = traits.move_help
        self._rules: Mapping[str, Any] = _maker(name).defaults

    @property
    def rules_version(self) -> str:
        packages = ("pettingzoo", *self._traits.libraries)
        return ", ".join(f"{package} {metadata.version(package)}" for package in packages)

    @property
    def rules(self) -> Mapping[str, Any]:
        return self._rules

    def with_rules(self, rules: Mapping[str, Any]) -> Game:
        game = copy(self)
        game._rules = dict(rules)
        try:
            game._read_settings()
        except Unfit:
            raise
        except Exception as error:
            raise ValueError(finding.failure(self.wrapped_module, error)) from None
        return game

    def start(self, rng: Random) -> State:
        if self._traits.has_chance is False:
            return self.restore(None)
        is_in_doubt = not (self._traits.has_chance or self._shows_chance)
        twin = self._recipe.episode(SEED_FOR_NONE) if is_in_doubt else None
        return self._state(rng.getrandbits(self._traits.seed_bits), twin)

    def restore(self, setup: Any) -> State:
        return self._state(setup, None)

    def _state(self, seed: int | None, twin: Episode | None) -> State:
        episode = self._recipe.episode(SEED_FOR_NONE if seed is None else seed)
        if episode.is_parallel:
            return Simultaneous(Together(episode, seed, twin, self._traits, self.seats))
        return InTurns(episode, seed, twin, self._traits, self.seats)

    def _read_settings(self) -> None:
        own_globals = not self._is_classic  # They would double the time of a quick step.
        self._recipe = recipe = _Recipe(self._name, self._rules, own_globals)
        first = recipe.episode(SEED_FOR_NONE)
        self.seats = self._traits.seats or ORDINALS[: len(first.scores)]
        self.worst_score = self._traits.worst_score(self._rules)
        if not self._traits.picture:
            self._recipe = recipe._replace(render_mode=_maker(self._name).text_mode(first.env))
        if (key := repr(self._recipe)) not in _trials:
            _trials[key] = self._try_out()
        self._shows_chance = _trials[key].shows_chance

    def _try_out(self) -> trial.Findings:
        if self._is_classic:  # It is known to repeat, but its rules may keep it from starting.
            return trial.try_here(self._recipe.episode, _CLASSIC_TRIAL_STEPS)
        findings = trial.try_here(self._recipe.episode)
        trial.require_same_elsewhere(self._recipe.episode, findings)
        return findings


class _Recipe(NamedTuple):
    """All that an episode needs but its seed, in a form that another process can be sent."""

    name: str
    rules: Mapping[str, Any]
    own_globals: bool
    render_mode: str | None = None

    def episode(self, seed: int) -> Episode:
        """Each has a new environment, so that no game depends on those before it."""
        cycles = self.rules.get("max_cycles")
        most = max(MAX_STEPS, cycles * len(ORDINALS) if isinstance(cycles, int) else 0)
        make = partial(_maker(self.name).make, deepcopy(self.rules), self.render_mode)
        return Episode(make, seed, most, self.own_globals)


@cache
def _maker(name: str) -> Maker:
    return Maker(finding.imported(name))
