"""Notes: the values that a player records with a move."""

from typing import Any

Note = dict[str, Any]
