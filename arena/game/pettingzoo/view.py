"""An observation as plain data, and the strategy's end of a game. It needs only NumPy."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from arena.game import PlainObserver, PlainView
from arena.game.views import ATOMS


def packed(value: Any) -> Any:
    """Return an observation as plain data that keeps each array's dtype, shape and bytes."""
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind not in "OV":
        shape = value.shape if isinstance(value, np.ndarray) else None
        return "array", (value.dtype.str, shape, value.tobytes().decode("latin-1"))
    if isinstance(value, Mapping):
        return "dict", [(packed(key), packed(item)) for key, item in value.items()]
    if isinstance(value, list | tuple):
        return "list" if isinstance(value, list) else "tuple", list(map(packed, value))
    if type(value) in ATOMS:
        return value
    raise ValueError(
        f"an observation has a value of type {type(value).__name__}, and Arena can send only "
        "numbers, text, arrays of those, dicts, lists and tuples"
    )


def unpacked(value: Any) -> Any:
    """Undo `packed`. Each array is new and writable."""
    if type(value) in ATOMS:
        return value
    kind, content = value
    if kind == "array":
        dtype, shape, text = content
        array = np.frombuffer(text.encode("latin-1"), dtype)
        return array[0] if shape is None else array.reshape(shape).copy()
    if kind == "dict":
        return {unpacked(key): unpacked(item) for key, item in content}
    items = list(map(unpacked, content))
    return items if kind == "list" else tuple(items)


class View(PlainView):
    def __init__(self, members: Mapping[str, Any]) -> None:
        vars(self).update(members)


class Observer(PlainObserver):
    def observe(self, news: Any) -> View:
        observation = unpacked(news["observation"])
        if isinstance(observation, dict) and observation.keys() == {"observation", "action_mask"}:
            observation = observation["observation"]  # The view has the mask beside it.
        arrays = {"observation": observation, "action_mask": unpacked(news["action_mask"])}
        return View({**news, **arrays, "legal_moves": tuple(news["legal_moves"])})
