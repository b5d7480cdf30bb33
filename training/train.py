"""Learn the champion's weights from scratch: python training/train.py --help."""

import argparse
import json
import time
from pathlib import Path

import numpy as np
from learner import Learner
from selfplay import CANDIDATES, RULES, Practice

from arena.frogfinder import position
from arena_strategies.champion._features import Features
from arena_strategies.champion._network import WEIGHTS, Brain
from arena_strategies.champion._position import Position
from arena_strategies.inference._grid import Array

_ROUND = 50  # Games between two spells of study.
_GUIDED_GAMES = 1500
_REPORT_GAMES = 2500


def value_gradient(outputs: Array, targets: Array) -> Array:
    """Of the cross-entropy between the predicted chance of a win and the target."""
    gradient: Array = (1 + np.tanh(outputs[:, 0] / 2)) / 2 - targets
    return gradient


def policy_gradient(outputs: Array, targets: Array) -> Array:
    """Of the cross-entropy between the policy's and the search's choice among the candidates."""
    guessing, worth = targets[:, 0], targets[:, 1]
    verbs = np.stack([1 - guessing, guessing], axis=-1)
    ratings = (outputs.reshape(-1, CANDIDATES, 2) * verbs).sum(axis=-1)
    gradient: Array = (_softmax(ratings) - _softmax(worth))[..., None] * verbs
    return gradient


def _softmax(ratings: Array) -> Array:
    weights = np.exp((ratings - ratings.max(axis=1, keepdims=True)).clip(-30))
    shares: Array = weights / weights.sum(axis=1, keepdims=True)
    return shares


def train(games: int, seed: int, output: Path) -> None:
    rng = np.random.default_rng(seed)
    frogs = [[(col, row) for col in range(RULES.frogs)] for row in (0, 1)]
    sample = Features([Position.of(position(frogs[0], frogs[1]))])
    policy = Learner([sample.of_squares().shape[-1], 64, 32, 2], policy_gradient, 300_000, rng)
    value = Learner([sample.of_positions().shape[-1], 192, 64, 1], value_gradient, 2_000_000, rng)
    brain = Brain(policy.average, value.average)
    practice = Practice(tables=40, seed=seed)
    results: list[float] = []

    for played in range(_ROUND, games + 1, _ROUND):
        progress, guided = played / games, played <= _GUIDED_GAMES
        lessons = practice.play(brain, _ROUND, searched=0.15 + 0.25 * progress, guided=guided)
        rate = 0.002 * (1.05 - progress)
        value.remember(*map(np.array, zip(*lessons.value, strict=True)))
        policy.remember(*map(np.array, zip(*lessons.policy, strict=True)))
        value.study(60, rate)
        policy.study(35, 2 * rate)
        results += lessons.results
        if played % _REPORT_GAMES == 0 or played + _ROUND > games:
            save(brain, output)
            seconds = time.process_time()
            print(f"{played} games, {seconds:.0f} s: {np.mean(results):.1%} against bayes")
            results = []


def save(brain: Brain, path: Path) -> None:
    stored = {
        name: [layer.astype(float).round(4).tolist() for layer in network.layers]
        for name, network in brain._asdict().items()
    }
    path.write_text(json.dumps(stored, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Learn the champion's weights by self-play.")
    parser.add_argument("--games", type=int, default=90_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    train(**vars(parser.parse_args()))
