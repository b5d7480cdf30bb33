"""The events of a search, beside those of the duel that follows it."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from arena.authoring.tuning.candidates import Candidate
from arena.runner.listener import Listener

if TYPE_CHECKING:
    from arena.authoring.tuning.search import Search


class TuningListener(Listener, Protocol):
    def searching(self, search: "Search") -> AbstractContextManager[Callable[[], None]]:
        """The search lasts as long as this context, whose value is called after each game."""

    def trials_changed(self, folder: Path, search: "Search", best: Candidate | None) -> None:
        """The trials are at a point where they can be saved."""
