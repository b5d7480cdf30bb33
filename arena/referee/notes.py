"""Notes: the values that a player records with a move, kept within limits."""

import json
from collections.abc import Mapping
from typing import Any

from arena.text import one_line, printable

Note = dict[str, Any]

MOVE_BYTES = 200_000
OWN_GAME_BYTES, STRANGERS_GAME_BYTES = 10_000_000, 64_000
MAX_NAMES, _LONGEST_NAME = 32, 60
_NUMBER_BYTES = 30  # A number as JSON, with the punctuation around it and its name.
_LARGEST_INTEGER = 2**63 - 1  # pandas has no larger one.
_DEEPEST = 20  # Deeper lists are kept as text, since storing them could overflow the stack.


class NotPlain(TypeError):
    """A note has a value that cannot be stored."""


class Notebook:
    """One player's notes in its present game.

    Text has `game_bytes` of room, and names and numbers have as much again. So long text is cut,
    but does not push out the numbers that an analyst will add up.
    """

    def __init__(self, game_bytes: int = OWN_GAME_BYTES) -> None:
        self._game_bytes = game_bytes
        self.clear()

    def clear(self) -> None:
        self.notes: dict[int, Note] = {}
        """By the player's own turn, from 0."""
        self._turn = -1
        self._room = self._room_after = self._game_bytes, self._game_bytes

    def add(self, turn: int, values: Mapping[str, Any]) -> None:
        """A value replaces an earlier one of that name and turn, and takes over its room."""
        if turn != self._turn:
            self._turn, self._room = turn, self._room_after
        for_names, for_text = self._room
        named = {one_line(name, _LONGEST_NAME): value for name, value in values.items()}
        note, text_bytes = {}, 0
        for name, value in list((self.notes.get(turn, {}) | named).items())[:MAX_NAMES]:
            if (size := len(name.encode()) + _NUMBER_BYTES) <= for_names:
                for_names -= size
                note[name], used = _fitted(value, min(for_text, MOVE_BYTES) - text_bytes)
                text_bytes += used
        self._room_after = for_names, for_text - text_bytes
        if note:
            self.notes[turn] = note


def plain_note(values: Mapping[str, Any]) -> Note:
    """Return a copy as JSON holds it. NumPy's numbers and arrays are converted."""

    def convert(value: Any) -> Any:
        if not hasattr(value, "tolist"):
            raise NotPlain(
                "note takes numbers, text, True, False, None, and lists and dicts of those, not a "
                f"value of type {type(value).__name__}"
            )
        return value.tolist()

    return dict(json.loads(json.dumps({**values}, default=convert)))


def as_text(note: Note, value_bytes: int = MOVE_BYTES) -> str:
    """Return a line for each value, and leave out those that are `None`."""
    texts = ((name, _text(value)) for name, value in note.items() if value is not None)
    return "\n".join(f"{name}: {_fitted(text, value_bytes)[0]}" for name, text in texts)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _fitted(value: Any, room: int) -> tuple[Any, int]:
    """Return the value or its start, and the bytes of text that it takes."""
    is_small_integer = isinstance(value, int) and abs(value) <= _LARGEST_INTEGER
    if value is None or isinstance(value, float) or is_small_integer:
        return value, 0
    given = _text(value)
    text = printable(given.replace("\r\n", "\n"))
    if len(data := text.encode()) > room:
        return f"{data[:room].decode(errors='ignore')}…", room
    is_kept_whole = (
        isinstance(value, list | dict) and text == given and _is_shallow(value, _DEEPEST)
    )
    return (value if is_kept_whole else text), len(data)


def _is_shallow(value: Any, levels: int) -> bool:
    if not isinstance(value, list | dict):
        return True
    items = value.values() if isinstance(value, dict) else value
    return levels > 0 and all(_is_shallow(item, levels - 1) for item in items)
