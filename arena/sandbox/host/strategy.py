"""A strategy's class, imported and called in this process."""

import random
import sys
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder
from time import perf_counter, process_time
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from arena.game import IllegalMove, Observer, Termination
from arena.referee.bank import TimeBank
from arena.referee.conditions import Limits
from arena.referee.notes import OWN_GAME_BYTES, Notebook, plain_note
from arena.referee.observer import import_object
from arena.referee.seat import Cause, Forfeit, Seat
from arena.sandbox.host.methods import Method, Methods, no_choose_move, plays, unknown_param
from arena.sandbox.host.source import Source, load, provide
from arena.text import one_line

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
    wait_seconds: float | None = None
    """It is set for a network player."""
    note_bytes: int = OWN_GAME_BYTES


class Retry(NamedTuple):
    """It stands in place of the news when a move is asked for again."""

    why: str
    spent: float = 0.0
    """The time that the earlier tries took."""


class _EmptyStrategy:
    def choose_move(self, view: Any) -> Any:
        return next(iter(view.legal_moves))

    def game_over(self, view: Any) -> None: ...


EMPTY_STRATEGY = f"{__name__}:{_EmptyStrategy.__name__}"


class _Turns:
    """Counts a strategy's turns in a game, so that each note and each retry belongs to one."""

    def __init__(self, retries: int, notebook: Notebook) -> None:
        self._retries = retries
        self.notebook = notebook
        self.clear()

    def clear(self) -> None:
        self.count = 0
        self._retried: list[int] = []
        self.notebook.clear()

    def note(self, /, **values: Any) -> None:
        self.notebook.add(max(self.count - 1, 0), plain_note(values))

    def use_retry(self) -> bool:
        """Say whether this turn has a further try."""
        self._retried.append(self.count)
        return self._retried.count(self.count) <= self._retries


class LoadedStrategy(Seat):
    """A seat with no protection: the strategy's exceptions propagate."""

    view: Any
    """The view of its last turn."""

    def __init__(
        self,
        make: Callable[[], object],
        observer: str,
        limits: Limits,
        wait_seconds: float | None = None,
        note_bytes: int = OWN_GAME_BYTES,
    ) -> None:
        self._make = make
        self._new_observer: Callable[[], Observer] = import_object(observer)
        self._limits = limits
        self._wait_seconds = wait_seconds
        self._clock = perf_counter if limits.game_seconds else process_time  # A bank counts sleep.
        self._turns = _Turns(limits.retries, Notebook(note_bytes))
        time_limit = wait_seconds or limits.move_limit(limits.game_seconds)
        self._methods = Methods(time_limit, limits.game_seconds, self._turns.note)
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
        return cls(make, config.observer, config.limits, config.wait_seconds, config.note_bytes)

    def begin(self, seed: int, seat: int = 0, bank: TimeBank | None = None) -> None:
        self.release()
        self._turns.clear()
        self.notes = self._turns.notebook.notes
        self._observer = self._new_observer()
        seed_globals(seed + 1)  # Not `seed`, or `random` and `rng` would run in step.
        strategy = self._make()
        choose = self._methods.bind(strategy, "choose_move")
        if choose is None:
            raise no_choose_move(strategy)
        if self._wait_seconds:
            from arena.sandbox.host.patience import patiently  # Others need not wait for this.

            choose = partial(patiently, choose, self._wait_seconds)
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
        if type(news) is Retry:
            return self._try_again(news.why)
        observer, choose = self._observer, self._choose
        self._turns.count += 1
        if self._limits.retries:
            self._at_start = self._clock(), self._methods.time_limit, self._methods.time_left
        self.view = view = observer.observe(news)
        answer = choose(view, self._rng)
        try:
            return observer.spell(answer)
        except IllegalMove as error:
            why = str(error)
        return self._try_again(why)

    def retry_move(self, error: IllegalMove) -> str:
        return self.choose_move(Retry(str(error)))

    def _try_again(self, why: str) -> str:
        methods = self._methods
        while self._turns.use_retry():
            print(f"[arena] Rejected: {one_line(why)}")
            started, time_limit, time_left = self._at_start
            spent = 0 if self._wait_seconds else self._clock() - started
            methods.rejected, methods.time_limit = why, max(time_limit - spent, 0)
            methods.time_left = time_left and max(time_left - spent, 0)
            try:
                answer = self._choose(self.view, self._rng)
            finally:
                methods.rejected, methods.time_limit = None, time_limit
            try:
                return self._observer.spell(answer)
            except IllegalMove as error:
                why = str(error)
        raise Forfeit.illegal(IllegalMove(why))

    def game_over(self, news: Any) -> None:
        try:
            if self._game_over:
                self._game_over(self._observer.observe(news), self._rng)
        finally:
            self.release()

    def release(self) -> None:
        """Drop the game's instance, so that it is freed before the next is made."""
        self._choose = _no_game
        self._game_over = self.view = None


def _construct(strategy: Callable[..., object], params: Mapping[str, Any]) -> object:
    try:
        return strategy(**deepcopy(params))
    except TypeError:
        if reason := unknown_param(strategy, params):
            raise Forfeit(Termination.ERROR, reason, cause=Cause.UNKNOWN_PARAM) from None
        raise


def _no_game(view: Any, rng: random.Random) -> None:
    raise RuntimeError("no game has begun")
