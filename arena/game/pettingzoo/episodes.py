"""One episode of an environment, driven as PettingZoo's own loops drive it."""

import random
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from math import isclose, isfinite
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from pettingzoo import ParallelEnv

from arena.game import ORDINALS, Termination
from arena.game.pettingzoo.view import packed
from arena.text import counted, one_line

_GLOBALS_LOCK = threading.Lock()


class Unfit(ValueError):
    """Arena cannot play the environment. The message says why."""


class Episode:
    """One game of an environment. An agent is observed only when it is to act or has finished.

    Observing may draw chance, so doing it for a picture too could change the game.
    """

    def __init__(self, make: Callable[[], Any], seed: int, max_steps: int, own_globals: bool):
        self._globals = _Globals(seed).in_place if own_globals else nullcontext
        self._steps_left = max_steps
        self._is_truncated = False
        self.termination: Termination | None = None
        self.legal: dict[int, list[int]] = {}
        """The actions of each seat that is to move."""
        with self._globals():
            self.env = env = make()
            self.is_parallel = isinstance(env, ParallelEnv)
            start = env.reset(seed=seed)  # It may be what makes the action spaces.
            self._agents = _agents_of(env)
            self.scores: list[float] = [0] * len(self._agents)
            self._from_last = self.scores.copy()
            self.observations: list[Any] = [None] * len(self._agents)
            """The last that each seat was given, packed."""
            self._masks: dict[int, Any] = {}
            if self.is_parallel:
                observations, infos = start
                self._ask_together(observations, infos, {})
            else:
                self._ask_in_turn()
        self._end_if_over()

    def step(self, actions: Mapping[int, int]) -> None:
        """Make a legal action for each seat in `legal`."""
        env, self.legal, self._is_truncated = self.env, {}, False
        with self._globals():
            if self.is_parallel:
                by_agent = {self._agents[seat]: action for seat, action in actions.items()}
                observations, rewards, terminations, truncations, infos = env.step(by_agent)
                self._add(rewards)
                finished = {agent: True for agent, is_set in truncations.items() if is_set}
                finished |= {agent: False for agent, is_set in terminations.items() if is_set}
                self._is_truncated = any(finished.get(agent) for agent in by_agent)
                self._ask_together(observations, infos, finished)
            else:
                [action] = actions.values()
                env.step(action)
                self._add(env.rewards)
                self._ask_in_turn()
        self._steps_left -= 1
        self._end_if_over()

    def news_for(self, seat: int) -> dict[str, Any]:
        legal = self.legal.get(seat, [])
        return {
            "observation": self.observations[seat],
            "action_mask": self._masks[seat] if legal else self._empty_mask(seat),
            "legal_moves": list(legal),
            "seat": seat,
        }

    @property
    def told(self) -> object:
        """What the players could use to tell this episode from another right now."""
        return self.observations, sorted(self.legal.items()), self.scores, self.termination

    def rendered(self) -> Any:
        with self._globals():
            return self.env.render()

    def _ask_in_turn(self) -> None:
        """An agent that has finished takes one more step, with no action, to leave the game."""
        env = self.env
        while env.agents:
            agent = env.agent_selection
            observation, reward, *_ = env.last()
            self._observe(agent, observation)
            self._check_rewards(agent, reward)
            if not (env.terminations[agent] or env.truncations[agent]):
                self._ask(agent, observation, env.infos.get(agent))
                return
            self._is_truncated |= not env.terminations[agent]
            env.step(None)
            if agent in env.agents:
                raise Unfit(f"step(None) must take {agent} out of agents once it has finished")

    def _check_rewards(self, agent: Any, reward: Any) -> None:
        """An environment tells its rewards in two ways, and a mistake in either is easy to make."""
        seat, env = self._agents.index(agent), self.env
        self._from_last[seat] += np.asarray(reward).item()
        one, other = self.scores[seat], self._from_last[seat]
        has_finished = env.terminations[agent] or env.truncations[agent]
        if has_finished and not isclose(one, other, rel_tol=1e-4, abs_tol=1e-4):
            raise Unfit(
                f"the rewards of {agent} add up to {one:g} in env.rewards after each step, but to "
                f"{other:g} in last(), so its score is in doubt. PettingZoo's api_test shows where"
            )

    def _ask_together(self, observations: Any, infos: Any, finished: Mapping[Any, bool]) -> None:
        for agent in self._agents:
            if agent in observations:
                self._observe(agent, observations[agent])
        for agent in self.env.agents:
            if agent not in finished:
                self._ask(agent, observations[agent], infos.get(agent))

    def _observe(self, agent: Any, observation: Any) -> None:
        self.observations[self._agents.index(agent)] = packed(observation)

    def _ask(self, agent: Any, observation: Any, info: Any) -> None:
        seat, space = self._agents.index(agent), self.env.action_space(agent)
        holders = (each for each in (observation, info) if isinstance(each, Mapping))
        mask = next((each["action_mask"] for each in holders if "action_mask" in each), None)
        mask = np.ones(space.n, np.int8) if mask is None else np.asarray(mask)
        if mask.shape != (space.n,):
            raise Unfit(f"{agent} has {space.n} actions, but a mask of the shape {mask.shape}")
        if not mask.any():
            raise Unfit(f"{agent} is to act, but its action_mask allows no action")
        self._masks[seat] = packed(mask)
        self.legal[seat] = (np.flatnonzero(mask) + int(space.start)).tolist()

    def _empty_mask(self, seat: int) -> Any:
        return packed(np.zeros(self.env.action_space(self._agents[seat]).n, np.int8))

    def _add(self, rewards: Mapping[Any, Any]) -> None:
        for seat, agent in enumerate(self._agents):
            self.scores[seat] += np.asarray(rewards.get(agent, 0)).item()
            if not isfinite(self.scores[seat]):
                raise Unfit(f"{agent} got the reward {rewards[agent]}, which is no finite number")

    def _end_if_over(self) -> None:
        if not self.legal or not self._steps_left:
            is_cut_off = self.legal or self._is_truncated
            self.termination = Termination.MOVE_LIMIT if is_cut_off else Termination.FINISHED
            self.legal = {}


def _agents_of(env: Any) -> list[Any]:
    if not hasattr(env, "possible_agents"):
        raise Unfit("it has no possible_agents, from which Arena takes the seats")
    agents = list(env.possible_agents)
    if not 2 <= len(agents) <= len(ORDINALS):
        raise Unfit(f"it has {counted(len(agents), 'agent')}, and Arena seats 2 to {len(ORDINALS)}")
    for agent in agents:
        if not isinstance(space := env.action_space(agent), Discrete):
            raise Unfit(
                f"the actions of {agent} are {one_line(str(space), 60)}, and Arena plays only "
                "Discrete actions"
            )
    return agents


class _Globals:
    """An episode's own state for the generators of `random` and `numpy.random`.

    Many environments draw from those. This seeds them, and keeps their draws apart from those of
    other episodes, of strategies in this process and of the caller.
    """

    def __init__(self, seed: int) -> None:
        self._python = random.Random(seed).getstate()
        self._numpy = np.random.RandomState(seed).get_state()

    @contextmanager
    def in_place(self) -> Iterator[None]:
        with _GLOBALS_LOCK:
            self._swap()
            try:
                yield
            finally:
                self._swap()

    def _swap(self) -> None:
        python, numpy = random.getstate(), np.random.get_state()
        random.setstate(self._python)
        np.random.set_state(self._numpy)
        self._python, self._numpy = python, numpy
