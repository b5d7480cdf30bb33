"""Gradient descent for the champion's networks, in plain NumPy."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from arena_strategies.champion._network import Network
from arena_strategies.inference._grid import Array

# Takes a batch's outputs and targets, and returns the loss's gradient at the outputs.
Gradient = Callable[[Array, Array], Array]

_BATCH = 256
_DECAY = 0.02


class Learner:
    """Fits a network to the latest `memory` examples, by AdamW."""

    def __init__(
        self, widths: Sequence[int], gradient: Gradient, memory: int, rng: np.random.Generator
    ) -> None:
        layers = [
            np.float32(inputs**-0.5) * rng.standard_normal((inputs + 1, outputs), np.float32)
            for inputs, outputs in pairwise(widths)
        ]
        self._network = Network(layers)
        # The running average of the weights is what plays: it is far less noisy.
        self.average = Network([layer.copy() for layer in layers])
        self._moments = [np.zeros((2, *layer.shape), np.float32) for layer in layers]
        self._gradient, self._memory, self._rng = gradient, memory, rng
        self._examples: list[Array] = []
        self._seen = self._steps = 0

    def remember(self, inputs: Array, targets: Array) -> None:
        if not self._examples:
            shapes = [(self._memory, *part.shape[1:]) for part in (inputs, targets)]
            self._examples = [np.zeros(shape, np.float32) for shape in shapes]
        rows = (self._seen + np.arange(len(inputs))) % self._memory
        self._examples[0][rows], self._examples[1][rows] = inputs, targets
        self._seen += len(inputs)

    def study(self, steps: int, rate: float) -> None:
        for _ in range(steps):
            # The older half of all examples came from a much weaker player.
            ages = self._rng.integers(min(self._seen // 2, self._memory), size=_BATCH)
            rows = (self._seen - 1 - ages) % self._memory
            self._step(self._examples[0][rows], self._examples[1][rows], rate)

    def _step(self, inputs: Array, targets: Array, rate: float) -> None:
        self._steps += 1
        signals = self._network.activations(inputs.reshape(-1, inputs.shape[-1]))
        outputs = signals.pop()
        error = self._gradient(outputs, targets).reshape(outputs.shape) / _BATCH
        for depth, signal in reversed(list(enumerate(signals))):
            layer, (mean, square) = self._network.layers[depth], self._moments[depth]
            slope = np.vstack([signal.T @ error, error.sum(axis=0)])
            if depth:
                error = (error @ layer[:-1].T) * (signal > 0)
            # The tiny terms keep idle weights from becoming denormal numbers, which are slow.
            mean += 0.1 * (slope + 1e-20 - mean)
            square += max(0.002, 1 / self._steps) * (slope**2 + 1e-20 - square)
            layer -= rate * (mean / (np.sqrt(square) + 1e-7) + _DECAY * layer)
            average = self.average.layers[depth]
            average += max(0.001, min(1, 10 / self._steps)) * (layer - average)
