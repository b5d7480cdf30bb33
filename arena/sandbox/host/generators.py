"""Seeding the global generators of `random` and NumPy."""

import random
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType


class _SeedOnImport:
    """Seeds NumPy for a strategy that first imports it in a game, as it is in later games."""

    seed = 0

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "numpy.random" else None
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_seed(module: ModuleType) -> None:
                execute(module)
                module.seed(self.seed)

            spec.loader.exec_module = execute_and_seed  # type: ignore[method-assign]
        return spec


_FINDER = _SeedOnImport()


def seed_numpy_on_import() -> None:
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)


def seed_globals(seed: int) -> None:
    random.seed(seed)
    _FINDER.seed = seed % 2**32
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(_FINDER.seed)
