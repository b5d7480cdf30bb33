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


class MaskedObservation(dict[str, Any]):
    """The dict with `observation` and `action_mask`, which also stands in for the first of them.

    So a policy that was trained on the dict and one that wants only the array both work.
    """

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self["observation"], name)

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(key) if isinstance(key, str) else self["observation"][key]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self["observation"], dtype)


class View(PlainView):
    def __init__(self, members: Mapping[str, Any]) -> None:
        vars(self).update(members)


class Observer(PlainObserver):
    def observe(self, news: Any) -> View:
        observation = unpacked(news["observation"])
        is_masked = type(observation) is dict and set(observation) == {"observation", "action_mask"}
        if is_masked and isinstance(observation["observation"], np.ndarray):
            observation = MaskedObservation(observation)
        arrays = {"observation": observation, "action_mask": unpacked(news["action_mask"])}
        return View({**news, **arrays, "legal_moves": tuple(news["legal_moves"])})
