"""Submissions that share a process: each has its own modules and working directory."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.referee.bank import TimeBank
from arena.sandbox.host.source import RESERVED_MODULES, Source, SourceFinder
from arena.sandbox.host.strategy import LoadedStrategy


class _Surroundings:
    """What a submission would have to itself in a process of its own."""

    def __init__(self, source: Source) -> None:
        paths = (path for folder in source.import_path for path in Path(folder).iterdir())
        stems = {path.stem for path in paths if path.suffix == ".py" or path.is_dir()}
        self._names = {*stems, *source.modules} - RESERVED_MODULES
        self._modules: dict[str, ModuleType] = {}
        self._folder = source.home
        self._path = list(sys.path)
        self._finders = [f for f in sys.meta_path if not isinstance(f, SourceFinder)]

    @contextmanager
    def entered(self) -> Iterator[None]:
        self._swap()
        try:
            yield
        finally:
            self._swap()

    def _swap(self) -> None:
        names = [name for name in list(sys.modules) if name.partition(".")[0] in self._names]
        modules, self._modules = self._modules, {name: sys.modules.pop(name) for name in names}
        sys.modules |= modules
        sys.path, self._path = self._path, sys.path
        sys.meta_path, self._finders = self._finders, sys.meta_path
        folder, self._folder = self._folder, os.getcwd()  # noqa: PTH109
        os.chdir(folder)


class _SurroundedStrategy(LoadedStrategy):
    def __init__(self, strategy: LoadedStrategy, surroundings: _Surroundings) -> None:
        vars(self).update(vars(strategy))
        self._entered = surroundings.entered

    def begin(self, seed: int, seat: int = 0, bank: TimeBank | None = None) -> None:
        with self._entered():
            super().begin(seed, seat, bank)

    def choose_move(self, news: Any) -> str:
        with self._entered():
            return super().choose_move(news)

    def game_over(self, news: Any) -> None:
        with self._entered():
            super().game_over(news)


def load_beside_others(source: Source, load: Callable[[], LoadedStrategy]) -> LoadedStrategy:
    """Call `load`. A submission is loaded, and later called, in its own surroundings."""
    if not source.import_path:
        return load()
    surroundings = _Surroundings(source)
    with surroundings.entered():
        return _SurroundedStrategy(load(), surroundings)
