"""A strategy's class, imported and called in this process."""

import random
import sys
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import TYPE_CHECKING, Any, Self

from arena.game import IllegalMove, Observer, Termination
from arena.referee.bank import TimeBank
from arena.referee.conditions import Limits
from arena.referee.observer import import_object
from arena.referee.seat import Cause, Forfeit, Seat
from arena.sandbox.host.methods import Method, Methods, no_choose_move, plays, unknown_param
from arena.sandbox.host.source import Source, load, provide

if TYPE_CHECKING:
    from arena.referee.own_game import GameCode


class _SeedOnImport:
    """Seeds NumPy for a strategy that first imports it in a game, as it is in later games."""

    seed = 0

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "numpy.random" else None
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_seed(module: ModuleType) -> None:
                execute(module)
                module.seed(self.seed)

            spec.loader.exec_module = execute_and_seed  # type: ignore[method-assign]
        return spec


_FINDER = _SeedOnImport()


def seed_globals(seed: int) -> None:
    random.seed(seed)
    _FINDER.seed = seed % 2**32
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(_FINDER.seed)


@dataclass(frozen=True)
class HostConfig:
    """All that a strategy's process is told before its games. It must never hold the seed."""

    source: Source
    params: Mapping[str, Any]
    game: str
    game_tags: tuple[str, ...]
    observer: str
    observer_modules: Mapping[str, str]
    limits: Limits
    game_code: "GameCode | None" = None
    """Only the part that strategies may read."""
    rules: Mapping[str, Any] = field(default_factory=dict)
    """They go only with a game's code."""


class _EmptyStrategy:
    def choose_move(self, view: Any) -> Any:
        return next(iter(view.legal_moves))

    def game_over(self, view: Any) -> None: ...


EMPTY_STRATEGY = f"{__name__}:{_EmptyStrategy.__name__}"


class LoadedStrategy(Seat):
    """A seat with no protection: the strategy's exceptions propagate."""

    def __init__(self, make: Callable[[], object], observer: str, limits: Limits) -> None:
        self._make = make
        self._new_observer: Callable[[], Observer] = import_object(observer)
        self._limits = limits
        self._methods = Methods(limits.move_limit(limits.game_seconds), limits.game_seconds)
        self._choose: Method = _no_game
        self._game_over: Method | None = None
        self.seconds: list[float] = []

    @classmethod
    def load(cls, config: HostConfig) -> Self:
        provide(config.observer_modules)
        if config.game_code:
            config.game_code.provide(config.rules)
        seed_globals(0)
        if _FINDER not in sys.meta_path:
            sys.meta_path.insert(0, _FINDER)
        strategy = load(config.source)
        if not plays(strategy, config.game, config.game_tags):
            raise Forfeit(Termination.ERROR, "does not play this game", cause=Cause.OTHER_GAME)
        make = partial(_construct, strategy, config.params) if config.params else strategy
        return cls(make, config.observer, config.limits)

    def begin(self, seed: int, seat: int = 0, bank: TimeBank | None = None) -> None:
        self.release()
        self._observer = self._new_observer()
        seed_globals(seed + 1)  # Not `seed`, or `random` and `rng` would run in step.
        strategy = self._make()
        choose = self._methods.bind(strategy, "choose_move")
        if choose is None:
            raise no_choose_move(strategy)
        self._choose, self._rng = choose, random.Random(seed)
        if use_rng := getattr(self._observer, "use_rng", None):
            use_rng(self._rng)
        self._game_over = self._methods.bind(strategy, "game_over")

    def catch_up(self, told: Sequence[Any]) -> None:
        for news in told:
            self._observer.observe(news)

    def set_time_left(self, seconds: float) -> None:
        """Set what the next move is told of the time bank."""
        self._methods.time_limit = self._limits.move_limit(seconds)
        self._methods.time_left = seconds

    def choose_move(self, news: Any) -> str:
        observer, choose = self._observer, self._choose
        answer = choose(observer.observe(news), self._rng)
        try:
            return observer.spell(answer)
        except IllegalMove as error:
            raise Forfeit.illegal(error) from None

    def game_over(self, news: Any) -> None:
        try:
            if self._game_over:
                self._game_over(self._observer.observe(news), self._rng)
        finally:
            self.release()

    def release(self) -> None:
        """Drop the game's instance, so that it is freed before the next is made."""
        self._choose = _no_game
        self._game_over = None


def _construct(strategy: Callable[..., object], params: Mapping[str, Any]) -> object:
    try:
        return strategy(**deepcopy(params))
    except TypeError:
        if reason := unknown_param(strategy, params):
            raise Forfeit(Termination.ERROR, reason, cause=Cause.UNKNOWN_PARAM) from None
        raise


def _no_game(view: Any, rng: random.Random) -> None:
    raise RuntimeError("no game has begun")
