"""Which candidates play, and for how long: Optuna explores, and then the finalists play off.

Each step waits for all of its games, so the number of workers changes nothing.
"""

import hashlib
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import ceil, floor, log10, nan
from typing import Any

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.trial import Trial, TrialState

from arena.authoring.tuning.candidates import Candidate, Status
from arena.authoring.tuning.estimates import estimate
from arena.authoring.tuning.space import Choices, Range, Space

Play = Callable[[Sequence[Candidate], int], None]
"""Plays games until each of these candidates has that many results."""

_AT_A_TIME = 8
_STEPS = (1, 2, 4)  # A candidate's games so far, as multiples of its first. Half go on each time.
_EXPLORING_SHARE = 0.7
_USUAL_CANDIDATES, _FEWEST_FIRST_GAMES = 64, 6
_FINALISTS = (6, 3, 2)
_GIVE_UP_AFTER = 3  # Batches in a row with no new setting, or from the start with only failures.


class Search:
    def __init__(
        self,
        space: Space,
        games: int,
        cycle: int,
        seed: str,
        fixed: Mapping[str, Any],
        paired: bool = False,
    ) -> None:
        """In `cycle` games, a candidate has each seat against each opponent."""
        self._fixed, self.paired = dict(fixed), paired
        self.space, self.games, self._cycle = space, games, cycle
        self.candidates: list[Candidate] = []
        self._by_params: dict[str, Candidate] = {}
        self._seed = int.from_bytes(hashlib.sha256(f"tune {seed}".encode()).digest()[:4])
        first = max(games * _EXPLORING_SHARE / (2 * _USUAL_CANDIDATES), _FEWEST_FIRST_GAMES)
        self._first_games = self.in_cycles(first)

    def all_params(self, candidate: Candidate) -> dict[str, Any]:
        """Return its params, with the fixed ones that the player was entered with."""
        return self._fixed | candidate.params

    def in_cycles(self, games: float) -> int:
        """Round up, so that every seat and opponent counts equally."""
        return self._cycle * ceil(games / self._cycle)

    @property
    def fewest_games(self) -> int:
        """The smallest budget in which candidates can be compared."""
        return 4 * self.in_cycles(_FEWEST_FIRST_GAMES)

    @property
    def played(self) -> int:
        return sum(len(candidate.results) for candidate in self.candidates)

    def run(self, play: Play, on_step: Callable[[], None] = lambda: None) -> None:
        with _quiet_optuna():
            self._explore(play, on_step)
        for finals_left, count in zip(range(len(_FINALISTS), 0, -1), _FINALISTS, strict=True):
            self._play_off(play, self.refit()[:count], (self.games - self.played) // finals_left)
            on_step()

    def refit(self) -> list[Candidate]:
        """Estimate anew those that have games and have not failed. Return them, the best first."""
        sound = [each for each in self.candidates if each.results and not each.has_failed]
        for candidate in self.candidates:
            candidate.estimate = candidate.error = nan
        if sound:
            estimate(self.space, sound, self.paired)
        return sorted(sound, key=lambda candidate: -candidate.estimate)

    def choose(self) -> Candidate | None:
        """Refit, and return the best so far. Each estimate is lowered by its error."""
        sound = self.refit()
        finalists = [each for each in sound if each.status is Status.FINALIST] or sound
        return max(finalists, key=lambda each: each.estimate - each.error, default=None)

    def _explore(self, play: Play, on_step: Callable[[], None]) -> None:
        budget = int(self.games * _EXPLORING_SHARE)
        expected = budget // (2 * self._first_games)
        study = optuna.create_study(
            direction="maximize",
            sampler=optuna.samplers.TPESampler(
                seed=self._seed,
                n_startup_trials=max(expected // 4, _AT_A_TIME),
                multivariate=True,
                constant_liar=True,
            ),
            pruner=optuna.pruners.SuccessiveHalvingPruner(min_resource=1, reduction_factor=2),
        )
        distributions = {name: _distribution(values) for name, values in self.space.items()}
        choices = {k: len(v.options) for k, v in self.space.items() if isinstance(v, Choices)}
        for number in range(max(choices.values(), default=0)):  # Try each choice at least once.
            study.enqueue_trial({name: number % count for name, count in choices.items()})
        fruitless = 0
        while fruitless < _GIVE_UP_AFTER:
            count = min((budget - self.played) // self._first_games, _AT_A_TIME)
            if count < 1:
                return
            known = len(self.candidates)
            trials = [study.ask(distributions) for _ in range(count)]
            self._halve(study, {trial: self._candidate(trial) for trial in trials}, play, budget)
            on_step()
            all_fail = all(candidate.has_failed for candidate in self.candidates)
            fruitless = fruitless + 1 if all_fail or len(self.candidates) == known else 0

    def _candidate(self, trial: Trial) -> Candidate:
        """A setting that is proposed again keeps its games."""
        params = {name: _value(values, trial.params[name]) for name, values in self.space.items()}
        if repr(params) not in self._by_params:
            self.candidates.append(Candidate(len(self.candidates) + 1, params))
            self._by_params[repr(params)] = self.candidates[-1]
        return self._by_params[repr(params)]

    def _halve(
        self, study: optuna.Study, going: dict[Trial, Candidate], play: Play, budget: int
    ) -> None:
        for step in _STEPS:
            games, candidates = step * self._first_games, list(dict.fromkeys(going.values()))
            if self.played + _games_needed(candidates, games) > budget:
                break
            play(candidates, games)
            # The pruner compares a trial with those before it, so the best go first.
            for trial, candidate in sorted(going.items(), key=lambda pair: -pair[1].mean):
                if not candidate.has_failed:
                    trial.report(sum(candidate.results[:games]) / games, step)
                if candidate.has_failed or (step != _STEPS[-1] and trial.should_prune()):
                    if candidate.status is not Status.COMPLETE:
                        candidate.status = Status.FAILED if candidate.has_failed else Status.DROPPED
                    # Not FAIL, which the sampler ignores. It should learn to avoid such settings.
                    study.tell(trial, state=TrialState.PRUNED)
                    del going[trial]
        for trial, candidate in going.items():
            if len(candidate.results) >= _STEPS[-1] * self._first_games:
                candidate.status = Status.COMPLETE
            study.tell(trial, candidate.mean)

    def _play_off(self, play: Play, finalists: Sequence[Candidate], budget: int) -> None:
        """Bring the finalists to the highest equal number of games that the budget allows."""
        if len(finalists) < 2:
            return
        games = 0
        while _games_needed(finalists, games + self._cycle) <= budget:
            games += self._cycle
        play(finalists, games)
        for candidate in finalists:
            candidate.status = Status.FAILED if candidate.has_failed else Status.FINALIST


def _games_needed(candidates: Sequence[Candidate], games: int) -> int:
    return sum(max(games - len(candidate.results), 0) for candidate in candidates)


def _distribution(values: Range | Choices) -> BaseDistribution:
    if isinstance(values, Choices):  # By index, since Optuna takes only simple values.
        return CategoricalDistribution(range(len(values.options)))
    if values.is_whole:
        return IntDistribution(int(values.low), int(values.high))
    return FloatDistribution(values.low, values.high)


def _value(values: Range | Choices, proposed: Any) -> Any:
    if isinstance(values, Choices):
        return values.options[proposed]
    if values.is_whole:
        return proposed
    # Round before playing, so that the number shown is the one played. Finer steps would not show.
    digits = 3 - floor(log10(values.high - values.low))
    return min(max(round(proposed, digits), values.low), values.high)


@contextmanager
def _quiet_optuna() -> Iterator[None]:
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
            yield
    finally:
        optuna.logging.set_verbosity(verbosity)
