"""Where a strategy's code is, and importing it from there."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from typing import Any

from arena.referee.observer import import_object


@dataclass(frozen=True)
class Source:
    """All that a process needs to load one strategy. Paths are absolute."""

    target: str
    """`module:Class`."""
    home: str
    """The working directory: the tournament file's folder."""
    modules: Mapping[str, str] = field(default_factory=dict)
    """Top-level modules by file or folder, so that nothing beside them need be readable."""
    library: str = ""
    """The folder that a submitted package and its dependencies are installed in."""
    files: tuple[str, ...] = ()
    hidden: frozenset[str] = frozenset()
    """Modules that the strategy may not import, although they are installed here."""

    @property
    def paths(self) -> list[str]:
        """Everything of its own that the strategy may read."""
        return [*self.modules.values(), *filter(None, [self.library]), *self.files]

    def moved(self, new_path: Callable[[str], str]) -> "Source":
        return replace(
            self,
            home=new_path(self.home),
            modules={name: new_path(path) for name, path in self.modules.items()},
            library=self.library and new_path(self.library),
            files=tuple(map(new_path, self.files)),
        )


class _Finder:
    def __init__(self, modules: Mapping[str, str]) -> None:
        self._modules = modules

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name not in self._modules:
            return None
        place = Path(self._modules[name])
        if not place.is_dir():
            return spec_from_file_location(name, place)
        if (place / "__init__.py").exists():
            return spec_from_file_location(name, place / "__init__.py")
        namespace = ModuleSpec(name, None)
        namespace.submodule_search_locations = [str(place)]
        return namespace


class _BlockingFinder:
    def __init__(self, modules: frozenset[str]) -> None:
        self._modules = modules

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name in self._modules:
            why = "it is installed here, but is not among the package's dependencies"
            raise ModuleNotFoundError(f"No module named {name!r}: {why}", name=name)


def provide(modules: Mapping[str, str]) -> None:
    """Make these top-level modules importable."""
    if modules:
        sys.meta_path.insert(0, _Finder(modules))


def load(source: Source) -> Any:
    """Import the strategy's class. This runs its author's code."""
    provide(source.modules)
    if source.hidden:
        sys.meta_path.insert(0, _BlockingFinder(source.hidden))
    if source.library:
        # After the standard library, and never through `site`, which would run .pth files.
        others = [i for i, entry in enumerate(sys.path) if entry.endswith("-packages")]
        sys.path.insert(min(others, default=len(sys.path)), source.library)
    if source.target.endswith(":"):
        import_module(source.target[:-1])  # A syntax error is the better explanation.
        raise ImportError("the file defines no class with a choose_move method")
    return import_object(source.target)
