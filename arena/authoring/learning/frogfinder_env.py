"""Frog Finder as a Gymnasium environment."""

import warnings
from collections.abc import Mapping
from contextlib import suppress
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
from arena.game import IllegalMove
from arena.referee.loop import Fault
from arena.referee.seat import Forfeit
from arena.referee.seeds import game_seeds
from arena.report.listener import ReportListener
from arena.runner.match import prepare_match
from arena.text import one_line

Observation = NDArray[np.float32]
Info = dict[str, Any]
_MOST_DEALS, _MOST_FAILURES = 1000, 3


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
        spec = prepare_match("env", [opponent], config, ReportListener(True), isolation=isolation)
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
            try:
                self._begin_game(int(self.np_random.integers(2**63)) if seed is None else seed)
                if self._state.termination is None:
                    return self._observe()
            except Forfeit as fault:
                detail, failures = self._confirmed(fault), failures + 1
                if failures == _MOST_FAILURES:
                    self._end_game()
                    raise ArenaError(f"{detail}\n{fault.traceback}".strip()) from None
            self._end_game()
            seed = None
        raise InputError("With these rules, every game is over before blue's first move.")

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, Info]:
        if not self._is_playing:
            raise gymnasium.error.ResetNeeded("No game is in progress. Call reset first.")
        try:
            self._moves.append(self._state.apply(str(decode(self.view, action))))
            self._let_opponent_move()
        except IllegalMove as error:
            return self._last_step(-1, forfeit=f"the learner made an illegal move: {error}")
        except Forfeit as fault:
            detail = self._confirmed(fault)
            warnings.warn(f"{detail}, so the learner wins by forfeit.", stacklevel=2)
            return self._last_step(1, forfeit=detail)
        if self._state.termination is None:
            observation, info = self._observe()
            return observation, 0.0, False, False, info
        mine, theirs = self._state.scores[self._seat], self._state.scores[1 - self._seat]
        return self._last_step((mine > theirs) - (mine < theirs))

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
        seeds, other = game_seeds(str(seed), self._game.seats, 1, {}), 1 - self._seat
        self._state, self._observer = self._game.start(seeds.chance()), Observer()
        self._moves: list[str] = []
        self._opponent.begin(seeds.players[other], other)
        self._is_playing = True
        self._let_opponent_move()

    def _let_opponent_move(self) -> None:
        state = self._state
        if state.termination is None and state.to_move != self._seat:
            with self._opponent.seat() as seat:
                move = seat.choose_move(state.news_for(state.to_move))
                try:
                    self._moves.append(state.apply(move))
                except IllegalMove as error:
                    seat.retry_move(error)  # It forfeits here.

    def _confirmed(self, fault: Forfeit) -> str:
        self._opponent.confirm(Fault(1 - self._seat, fault, self._state.setup, self._moves))
        return f"{self._opponent.name} {one_line(fault.reason)}"

    def _observe(self) -> tuple[Observation, Info]:
        self.view = self._observer.observe(self._state.news_for(self._seat))
        # Gymnasium's own `sample(mask=...)` takes only this type.
        return encode(self.view), {"action_mask": self.action_masks().astype(np.int8)}

    def _last_step(self, reward: int, **more: str) -> tuple[Observation, float, bool, bool, Info]:
        self._end_game()
        observation, info = self._observe()
        return observation, float(reward), True, False, info | more

    def _end_game(self) -> None:
        if self._is_playing:
            self._is_playing = False
            with self._opponent.seat() as seat:
                with suppress(Forfeit):  # As in a tournament, it changes no result.
                    seat.game_over(self._state.news_for(1 - self._seat))
                seat.clean_up()
                seat.take_output()
