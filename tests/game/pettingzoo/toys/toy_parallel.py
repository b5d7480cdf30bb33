"""Agents act at once. The first finishes a turn early, and the others are then truncated."""

import os
import random

import numpy as np
from gymnasium.spaces import Box, Discrete
from pettingzoo import ParallelEnv

AT_IMPORT = os.getpid()


class parallel_env(ParallelEnv):
    def __init__(self, agents=3, turns=3, chance="seed", continuous=False, mask=(1, 1, 0)):
        assert type(mask) is tuple
        self.possible_agents = [f"agent_{number}" for number in range(agents)]
        self.turns, self.chance, self.continuous, self.mask = turns, chance, continuous, mask

    def action_space(self, agent):
        return Box(0, 1) if self.continuous else Discrete(3)

    def reset(self, seed=None, options=None):
        self.rng, self.agents, self.turn = random.Random(seed), self.possible_agents[:], 0
        return self.observed(), {}

    def drawn(self):
        return {
            "none": lambda: 0,
            "seed": self.rng.random,
            "rare": lambda: self.turn > 300 and self.rng.random(),
            "global": lambda: random.random() + np.random.normal(),
            "system": lambda: self.turn > 1 and random.SystemRandom().random(),
            "import": lambda: AT_IMPORT,
        }[self.chance]()

    def observed(self):
        mask = np.array(self.mask, np.int8)
        return {
            agent: {"observation": np.array([self.drawn(), int(agent[-1])]), "action_mask": mask}
            for agent in self.agents
        }

    def step(self, actions):
        assert list(actions) == self.agents and all(self.mask[each] for each in actions.values())
        self.turn += 1
        rewards = {agent: np.float32(action + 0.5) for agent, action in actions.items()}
        ended = {agent: agent == "agent_0" and self.turn == self.turns - 1 for agent in actions}
        truncated = dict.fromkeys(actions, self.turn == self.turns)
        observations = self.observed()
        self.agents = [agent for agent in self.agents if not (ended[agent] or truncated[agent])]
        return observations, rewards, ended, truncated, {}
