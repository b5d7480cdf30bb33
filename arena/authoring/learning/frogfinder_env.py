"""Frog Finder as a Gymnasium environment."""

import warnings
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import asdict
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from gymnasium.utils import EzPickle
from numpy.typing import NDArray

from arena.authoring.learning.opponent import Opponent
from arena.errors import ArenaError, InputError
from arena.frogfinder import Rules, View
from arena.frogfinder.env import PLANES, action_mask, decode, encode
from arena.frogfinder.moves import COLORS
from arena.frogfinder.observer import Observer
from arena.frogfinder.plugin import FrogFinder
from arena.referee.bank import TimeBank
from arena.referee.loop import Fault
from arena.referee.seat import Seat
from arena.referee.seeds import game_seeds
from arena.report.listener import ReportListener
from arena.runner.match import prepare_match

Observation = NDArray[np.float32]
Info = dict[str, Any]
_MOST_DEALS, _MOST_FAILURES = 1000, 3


class _Learner(Seat):
    """Makes the move that the environment was given, and takes in all news for its seat."""

    move: str

    def __init__(self) -> None:
        self.seconds = []
        self.look = Observer().observe

    def begin(self, seed: int, seat: int = 0, bank: TimeBank | None = None) -> None:
        """The environment makes a new one for each game."""

    def choose_move(self, news: Any) -> str:
        return self.move  # The environment has already looked at this turn's news.

    def game_over(self, news: Any) -> None:
        self.look(news)


class FrogFinderEnv(gymnasium.Env[Observation, SupportsIndex], EzPickle):
    """An episode is a game against `opponent`, and a step is a move and the reply to it.

    The last step's reward is 1 for a win and -1 for a loss. An illegal action loses at once.
    `color` is the learner's, and by default is drawn for each game.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012
    view: View
    """What the learner knows now. The observation is made from this alone."""

    def __init__(
        self,
        opponent: object = "bayes",
        rules: Mapping[str, int] | Rules | None = None,
        *,
        color: str | None = None,
        isolation: str | None = None,
        render_mode: str | None = None,
    ) -> None:
        EzPickle.__init__(
            self, opponent, rules, color=color, isolation=isolation, render_mode=render_mode
        )
        if color not in (None, *COLORS):
            raise InputError(f'color must be "red", "blue" or None, not {color!r}.')
        if render_mode not in (None, "ansi"):
            raise InputError(f'render_mode must be "ansi" or None, not {render_mode!r}.')
        config = {"rules": asdict(rules) if isinstance(rules, Rules) else rules or {}}
        listener = ReportListener(quiet=True)
        spec = prepare_match("env", [opponent], config, listener, isolation=isolation)
        settings = Rules(**spec.conditions.rules)
        self._game, self._color = FrogFinder(settings), color
        self._opponent = Opponent(spec, self._game)
        self._is_playing = False
        self.render_mode = render_mode
        shape = len(PLANES), settings.size, settings.size
        self.observation_space = gymnasium.spaces.Box(0, 1, shape, np.float32)
        self.action_space = gymnasium.spaces.Discrete(2 * settings.size**2)

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        """With a seed, the deal and the opponent's chance are those of `arena.play_game`."""
        super().reset(seed=seed)
        self._end_game()
        self._seat = COLORS.index(self._color) if self._color else int(self.np_random.integers(2))
        failures = 0
        for _ in range(_MOST_DEALS):  # A game that ends before the learner moves is dealt again.
            self._begin_game(int(self.np_random.integers(2**63)) if seed is None else seed)
            if not self._referee.is_over:
                return self._observe()
            self._end_game()
            if self._referee.forfeits:
                failures += 1
            if failures == _MOST_FAILURES:
                detail = self._referee.forfeits[0].detail
                raise ArenaError(f"{detail}\n{self._faults[0].forfeit.traceback}".strip())
            seed = None
        raise InputError("With these rules, every game is over before blue's first move.")

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, Info]:
        if not self._is_playing:
            raise gymnasium.error.ResetNeeded("No game is in progress. Call reset first.")
        self._learner.move = str(decode(self.view, action))
        self._opponent.call(self._play_until_learners_turn)
        if not self._referee.is_over:
            observation, info = self._observe()
            return observation, 0.0, False, False, info
        if not self._referee.forfeits:
            scores = self._referee.state.scores
            return self._last_step(np.sign(scores[self._seat] - scores[1 - self._seat]))
        [forfeit] = self._referee.forfeits
        if forfeit.seat == self._seat:
            return self._last_step(-1, forfeit=forfeit.detail)
        warnings.warn(f"{forfeit.detail}, so the learner wins by forfeit.", stacklevel=2)
        return self._last_step(1, forfeit=forfeit.detail)

    def action_masks(self) -> NDArray[np.bool_]:
        if not hasattr(self, "view"):
            raise gymnasium.error.ResetNeeded("There is no position yet. Call reset first.")
        return action_mask(self.view)

    def render(self) -> Any:
        return str(self.view) if self.render_mode else None

    def close(self) -> None:
        self._is_playing = False
        self._opponent.close()

    def __getstate__(self) -> dict[str, Any]:
        """A copy is constructed anew, with an opponent of its own, and gets the same next deals."""
        if self._is_playing:
            raise TypeError(
                "A FrogFinderEnv cannot be copied or pickled during a game, because its opponent's "
                "state cannot be. Copy it before reset or after the game's last step. To look "
                "ahead from this position, use env.view.assume."
            )
        chance = deepcopy(self._np_random), self._np_random_seed
        return {**EzPickle.__getstate__(self), "chance": chance}

    def __setstate__(self, state: dict[str, Any]) -> None:
        EzPickle.__setstate__(self, state)
        self._np_random, self._np_random_seed = state["chance"]

    def _begin_game(self, seed: int) -> None:
        seeds = game_seeds(str(seed), self._game.seats, 1, {})
        self._learner, self._faults = _Learner(), list[Fault]()
        self._referee = self._opponent.referee(
            self._learner, self._seat, seeds, self._faults.append
        )
        self._opponent.call(self._referee.begin)
        self._is_playing = True
        if self._referee.state.to_move != self._seat:
            self._opponent.call(self._play_until_learners_turn)

    def _play_until_learners_turn(self) -> None:
        for _ in self._referee.turns():
            if self._referee.state.to_move == self._seat:
                break

    def _observe(self) -> tuple[Observation, Info]:
        self.view = self._learner.look(self._referee.state.news_for(self._seat))
        # Gymnasium's own `sample(mask=...)` takes only this type.
        return encode(self.view), {"action_mask": self.action_masks().astype(np.int8)}

    def _last_step(self, reward: int, **more: str) -> tuple[Observation, float, bool, bool, Info]:
        self._end_game()
        observation, info = self._observe()
        return observation, float(reward), True, False, info | more

    def _end_game(self) -> None:
        if self._is_playing:
            self._is_playing = False
            self._opponent.call(self._referee.dismiss)
            self._opponent.call(self._opponent.clean_up)
