"""Saving the state of random generators, to put it back later."""

import random
import sys
from collections.abc import Callable
from typing import Any


def saved_generators(*own: random.Random) -> Callable[[], None]:
    """Return a function that puts the global generators and these back as they are now."""
    numpy = sys.modules.get("numpy")
    generators: list[Any] = [random, *own]
    states = [generator.getstate() for generator in generators]
    numpy_state = numpy and numpy.random.get_state()

    def restore() -> None:
        for generator, state in zip(generators, states, strict=True):
            generator.setstate(state)
        if numpy:
            numpy.random.set_state(numpy_state)

    return restore
