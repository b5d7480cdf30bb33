"""A submission before it is unpacked, whether it lies in a folder or in a zip file."""

from collections.abc import Callable
from pathlib import Path
from typing import IO, NamedTuple

from arena.players.submissions.names import Label


class File(NamedTuple):
    path: tuple[str, ...]
    size: int
    packed_size: int
    modified: float
    open: Callable[[], IO[bytes]] | None
    """`None` for a folder or a link."""


class Part(NamedTuple):
    """One file or folder among the submissions."""

    name: str
    label: Label
    is_folder: bool
    files: Callable[[], list[File]]
    """Their paths start below the part. This may raise `InvalidSubmission`."""
    path: Path | None = None
    """Where it is, unless that is in a zip file."""

    @property
    def is_bare_wheel(self) -> bool:
        """Whether nothing but its package's name tells whose it is."""
        return not (self.label.id or self.is_folder) and self.name.lower().endswith(".whl")


class HandIn(NamedTuple):
    """All that one author has handed in."""

    author: str
    id: str
    parts: list[Part]

    @property
    def source(self) -> str:
        return "; ".join(part.name for part in self.parts)
