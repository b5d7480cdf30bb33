"""Notes: the values that a player records with a move, kept within limits."""

import json
from collections.abc import Mapping
from typing import Any

Note = dict[str, Any]

MOVE_CHARACTERS = 100_000
OWN_GAME_CHARACTERS, STRANGERS_GAME_CHARACTERS = 10_000_000, 64_000
MAX_NAMES, LONGEST_NAME = 32, 60
_LARGEST_INTEGER = 2**63 - 1  # pandas has no larger one.
_DEEPEST = 20  # Deeper lists are kept as text, since storing them could overflow the stack.


class Notebook:
    """One player's notes in its present game. Text beyond a limit is cut, and numbers are kept."""

    def __init__(self, game_characters: int = OWN_GAME_CHARACTERS) -> None:
        self._game_characters = game_characters
        self._names: set[str] = set()
        """Each becomes a column, so they are counted over all games."""
        self.clear()

    def clear(self) -> None:
        self.notes: dict[int, Note] = {}
        """By the player's own turn, from 0."""
        self._sizes: dict[int, int] = {}
        self._left = self._game_characters

    def add(self, turn: int, values: Mapping[str, Any]) -> None:
        """A value replaces an earlier one of that name and turn."""
        self._left += self._sizes.get(turn, 0)
        room, size, note = min(self._left, MOVE_CHARACTERS), 0, {}
        for given, value in {**self.notes.get(turn, {}), **values}.items():
            name = _valid(given[:LONGEST_NAME])
            if name in self._names or len(self._names) < MAX_NAMES:
                self._names.add(name)
                note[name], characters = _fitted(value, room - size)
                size += characters
        self._left -= size
        self._sizes[turn] = size
        if note:
            self.notes[turn] = note


def plain_note(values: Mapping[str, Any]) -> Note:
    """Return a copy as JSON holds it. NumPy's numbers and arrays are converted."""

    def convert(value: Any) -> Any:
        if not hasattr(value, "tolist"):
            raise TypeError(
                "note takes numbers, text, True, False, None, and lists and dicts of those, not a "
                f"value of type {type(value).__name__}"
            )
        return value.tolist()

    return dict(json.loads(json.dumps(values, default=convert)))


def as_text(note: Note, longest_value: int = MOVE_CHARACTERS) -> str:
    """Return a line for each value, and leave out those that are `None`."""
    texts = ((name, _text(value)) for name, value in note.items() if value is not None)
    return "\n".join(f"{name}: {_fitted(text, longest_value)[0]}" for name, text in texts)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _fitted(value: Any, room: int) -> tuple[Any, int]:
    """Return the value or its start, and the characters that it takes."""
    is_small_integer = isinstance(value, int) and abs(value) <= _LARGEST_INTEGER
    if value is None or isinstance(value, float) or is_small_integer:
        return value, 0
    text = _valid(_text(value))
    if len(text) > room:
        return f"{text[:room]}…", room
    is_kept_whole = isinstance(value, list | dict) and _is_shallow(value, _DEEPEST)
    return (json.loads(text) if is_kept_whole else text), len(text)


def _is_shallow(value: Any, levels: int) -> bool:
    if not isinstance(value, list | dict):
        return True
    items = value.values() if isinstance(value, dict) else value
    return levels > 0 and all(_is_shallow(item, levels - 1) for item in items)


def _valid(text: str) -> str:
    """Replace lone surrogates, which no file or frame can hold."""
    return text.encode(errors="replace").decode()
