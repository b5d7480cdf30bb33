"""Agents take turns, and each finishes one move later than the one before it."""

import numpy as np
from gymnasium.spaces import Discrete
from pettingzoo import AECEnv


def env(**kwargs):
    return raw_env(**{"reward": 2, **kwargs})


class raw_env(AECEnv):
    metadata = {"render_modes": ["human", "ansi"]}  # noqa: RUF012

    def __init__(self, reward=1, truncates=False, leaves=True, forgets=False, render_mode="human"):
        assert render_mode != "human"
        self.possible_agents = ["a", "b", "c"]
        self.reward, self.truncates, self.leaves = reward, truncates, leaves
        self.forgets, self.render_mode = forgets, render_mode

    def action_space(self, agent):
        return Discrete(3, start=1, seed=self.seed)

    def reset(self, seed=None, options=None):
        print("reset")
        self.seed = seed
        self.rng, self.agents = np.random.default_rng(seed), self.possible_agents[:]
        self.left, self.agent_selection = {"a": 1, "b": 2, "c": 3}, "a"
        self.rewards, self._cumulative_rewards = (dict.fromkeys(self.agents, 0) for _ in "12")
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in "12")
        mask = np.array([True, False, True])
        self.infos = {agent: {"action_mask": mask, "secret": "hush"} for agent in self.agents}

    def observe(self, agent):
        noise = self.rng.random((2, 3)).astype(np.float16).T
        return {"name": agent, "parts": (noise, np.uint8(7), [np.array(1.5), np.array([])])}

    def step(self, action):
        agent = self.agent_selection
        if action is None:
            return self._was_dead_step(None) if self.leaves else None
        assert action in (1, 3)
        self._cumulative_rewards[agent] = 0
        self.rewards = {each: self.reward * action if each == agent else -1 for each in self.agents}
        self._accumulate_rewards()
        if self.forgets:
            self._clear_rewards()
        self.left[agent] -= 1
        if not self.left[agent]:
            (self.truncations if self.truncates else self.terminations)[agent] = True
        self.agent_selection = self.agents[(self.agents.index(agent) + 1) % len(self.agents)]
        self._deads_step_first()

    def render(self):
        return f"hush {self.left}"
