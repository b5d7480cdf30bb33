"""An environment behind the game protocol: its function's keywords are the rules."""

from collections.abc import Mapping
from contextlib import suppress
from copy import copy, deepcopy
from functools import cache
from importlib import metadata
from random import Random
from typing import Any

from arena.game import ORDINALS, Game, Simultaneous, State
from arena.game.pettingzoo import finding, trial
from arena.game.pettingzoo.episodes import Episode, Unfit
from arena.game.pettingzoo.making import Maker
from arena.game.pettingzoo.states import InTurns, Together
from arena.game.pettingzoo.traits import CLASSICS, Traits
from arena.game.pettingzoo.trial import SEED_FOR_NONE

MAX_STEPS = 10_000
_SEED_BITS = 31  # Hanabi hands its seed to C++ as an int.
_CLASSIC_TRIAL_STEPS = 4
_trials: dict[tuple[str, str], trial.Findings] = {}
"""By the game's name and rules, since one command loads its game many times."""


class PettingZooGame(Game):
    """An environment of PettingZoo. Each agent's rewards add up to its score."""

    observer = "arena.game.pettingzoo.view:Observer"

    def __init__(self, name: str) -> None:
        """It has only the default rules until `with_rules`, since those may be unplayable."""
        self._name, self.wrapped_module = name, _maker(name).module
        classic = self.wrapped_module.removeprefix(finding.CLASSIC)
        self._is_classic = classic != self.wrapped_module and classic in CLASSICS
        self._traits = traits = CLASSICS[classic] if self._is_classic else Traits()
        self.rank_by, self.zero_sum = traits.rank_by, traits.zero_sum
        self.has_secrets, self.colors = traits.has_secrets, traits.colors
        self.move_help = traits.move_help
        self._rules = _maker(name).defaults
        self._render_mode: str | None = None
        self._shows_chance = False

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
        twin = self._episode(SEED_FOR_NONE) if is_in_doubt else None
        return self._state(rng.getrandbits(_SEED_BITS), twin)

    def restore(self, setup: Any) -> State:
        return self._state(setup, None)

    def _state(self, seed: int | None, twin: Episode | None) -> State:
        episode = self._episode(SEED_FOR_NONE if seed is None else seed)
        if episode.is_parallel:
            return Simultaneous(Together(episode, seed, twin, self._traits, self.seats))
        return InTurns(episode, seed, twin, self._traits, self.seats)

    def _episode(self, seed: int) -> Episode:
        """Each has a new environment, so that no game depends on those before it."""
        most = MAX_STEPS
        with suppress(KeyError, TypeError):
            most = max(most, self._rules["max_cycles"] * len(self.seats))
        return Episode(
            lambda: _maker(self._name).make(deepcopy(self._rules), self._render_mode),
            seed,
            most,
            own_globals=not self._is_classic,  # It would double the time of a quick step.
        )

    def _read_settings(self) -> None:
        first = self._episode(SEED_FOR_NONE)
        self.seats = self._traits.seats or ORDINALS[: len(first.scores)]
        self.worst_score = self._traits.worst_score(self._rules)
        if not self._is_classic:
            self._render_mode = _maker(self._name).text_mode(first.env)
        if (key := (self._name, repr(self._rules))) not in _trials:
            _trials[key] = self._try_out()
        self._shows_chance = _trials[key].shows_chance

    def _try_out(self) -> trial.Findings:
        if self._is_classic:  # It is known to repeat, but its rules may keep it from starting.
            return trial.try_here(self._episode, _CLASSIC_TRIAL_STEPS)
        findings = trial.try_here(self._episode)
        trial.require_same_elsewhere(self._episode, findings)
        return findings


@cache
def _maker(name: str) -> Maker:
    return Maker(finding.imported(name))
