"""A game's observer is named by import path, so that a strategy's process needs no plugin."""

from functools import reduce
from importlib import import_module
from typing import Any


def import_object(path: str) -> Any:
    """Return what `module:name` refers to."""
    module, _, name = path.partition(":")
    return reduce(getattr, filter(None, name.split(".")), import_module(module))
