"""The two small neural networks, and their file."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from arena_strategies.inference._grid import Array

WEIGHTS = Path(__file__).with_name("weights.json")


@dataclass(frozen=True)
class Network:
    """A multilayer perceptron. Each layer is a matrix, whose last row is the bias."""

    layers: list[Array]

    def __call__(self, inputs: Array) -> Array:
        return self.activations(inputs)[-1]

    def activations(self, inputs: Array) -> list[Array]:
        """Return the inputs, and then what each layer puts out."""
        signals = [inputs.astype(self.layers[0].dtype, copy=False)]
        for layer in self.layers:
            signal = signals[-1] @ layer[:-1]
            signal += layer[-1]
            signals.append(signal if layer is self.layers[-1] else signal.clip(0, out=signal))
        return signals


class Brain(NamedTuple):
    policy: Network  # Rates shooting and guessing a square.
    value: Network  # Gives the log odds of a win, just after a move of mine.


@cache
def load_brain(path: Path = WEIGHTS) -> Brain:
    stored = json.loads(path.read_text(encoding="utf-8"))
    return Brain(*(Network([np.array(layer) for layer in stored[name]]) for name in Brain._fields))
