"""Where a strategy's code is, and importing it from there."""

import pickle
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from pathlib import Path
from traceback import walk_stack
from typing import Any

from arena.referee.game_modules import TextLoader
from arena.referee.observer import import_object
from arena.sandbox.host import functions

METHOD = "choose_move"
RESERVED_MODULES = frozenset({"arena", "arena_strategies", "__main__", *sys.stdlib_module_names})
"""A submission's own files cannot override these modules."""
_main_modules: set[str] = set()


@dataclass(frozen=True)
class Source:
    """All that a process needs to load one strategy. Paths are absolute."""

    target: str
    """`module:Class`, or `module:` for its function. A program has no target."""
    home: str
    """The working directory: the tournament file's folder, or a submission's private copy."""
    modules: Mapping[str, str] = field(default_factory=dict)
    """Modules by file or folder, so that nothing beside them need be readable."""
    library: str = ""
    """The folder that its dependencies are installed in."""
    files: tuple[str, ...] = ()
    hidden: frozenset[str] = frozenset()
    """Modules that the strategy may not import, although they are installed here."""
    namespaces: Mapping[str, str] = field(default_factory=dict)
    """Imported folders with no `__init__.py`. Only their entries in `modules` are readable."""
    texts: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """Python files as they were hashed, by path. These are imported, whatever is on the disk."""
    import_path: tuple[str, ...] = ()
    """The folders of a submission's private copy from which it imports. They are among `files`."""
    pickled: bytes = field(default=b"", repr=False)
    """In place of a `target`, a class or an instance from the caller's own memory."""
    withheld: Mapping[str, str] = field(default_factory=dict)
    """The other players' modules that it names, with their paths as `files` would have them.
    The game's modules have no path."""
    first_import: str = ""
    """For a control experiment, what to import before the target, as `module[:name]`."""
    adapter: "Source | None" = None
    """The organizer's function `adapt`. Only its `target` and its `modules` count."""

    @property
    def paths(self) -> list[str]:
        """Everything of its own that the strategy may read."""
        modules = [*self.modules.values(), *(self.adapter.modules.values() if self.adapter else ())]
        return [*dict.fromkeys(modules), *filter(None, [self.library]), *self.files]

    def moved(self, new_path: Callable[[str], str]) -> "Source":
        return replace(
            self,
            home=new_path(self.home),
            modules={name: new_path(path) for name, path in self.modules.items()},
            library=new_path(self.library) if self.library else "",
            files=tuple(map(new_path, self.files)),
            namespaces={name: new_path(path) for name, path in self.namespaces.items()},
            texts={new_path(path): text for path, text in self.texts.items()},
            import_path=tuple(map(new_path, self.import_path)),
            adapter=self.adapter.moved(new_path) if self.adapter else None,
        )


class SourceFinder:
    """Finds one source's modules."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._places = {**source.namespaces, **source.modules}

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        spec = None
        if name in self._places:
            spec = _spec_at(name, Path(self._places[name]))
        elif name.partition(".")[0] in self._places:
            spec = PathFinder.find_spec(name, path)
        if spec and spec.origin and spec.origin in self._source.texts:
            spec.loader = TextLoader(name, spec.origin, self._source.texts[spec.origin])
            return spec
        return spec if name in self._places else None


def _spec_at(name: str, place: Path) -> ModuleSpec | None:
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
        sys.meta_path.insert(0, SourceFinder(Source("", "", modules)))


def load(source: Source) -> Any:
    """Import the strategy, and return what makes an instance. This runs its author's code."""
    adapt = _import_adapter(source, source.adapter) if source.adapter else None
    sys.meta_path.insert(0, SourceFinder(source))
    if source.hidden:
        sys.meta_path.insert(0, _BlockingFinder(source.hidden))
    # After the standard library, and never through `site`, which would run .pth files.
    others = [i for i, entry in enumerate(sys.path) if entry.endswith("-packages")]
    place = min(others, default=len(sys.path))
    sys.path[place:place] = filter(None, [*source.import_path, source.library])
    if source.first_import:
        import_object(source.first_import)
    if source.pickled:
        return functions.strategy_factory(
            pickle.loads(source.pickled), partial(pickle.loads, source.pickled)
        )
    module, _, name = source.target.partition(":")
    _main_modules.add(module)
    vars(sys.modules["__main__"]).setdefault("__getattr__", _defined_as_if_main)
    try:
        if adapt:
            return functions.adapted(adapt, import_module(module))
        if name in ("", METHOD):
            return functions.class_of_module(import_module(module))
        return import_object(source.target)
    except ImportError as error:
        for name, path in source.withheld.items():
            if error.name in (name, name.rpartition(".")[0]):
                raise ImportError(
                    f"{name} belongs to another player. To share it, add files = [{path!r}] to "
                    "this player in the tournament file."
                    if path
                    else f"{name} is part of a game with secrets, so a strategy cannot import it."
                ) from None
        raise


def _import_adapter(source: Source, adapter: Source) -> Any:
    """It gets the organizer's modules, even where the submission has its own of those names."""
    finder = SourceFinder(replace(adapter, texts=source.texts))
    sys.meta_path.insert(0, finder)
    provide({name: path for name, path in source.modules.items() if name == "arena_strategies"})
    try:
        return import_object(adapter.target)
    finally:
        sys.meta_path.remove(finder)
        replaced = {n for n, path in adapter.modules.items() if source.modules.get(n) != path}
        for name in [name for name in sys.modules if name.partition(".")[0] in replaced]:
            del sys.modules[name]


def _defined_as_if_main(name: str) -> Any:
    """A pickle that `python bot.py` wrote looks for the classes of bot.py in `__main__`."""
    for frame, _ in walk_stack(sys._getframe()):
        is_strategy = frame.f_globals.get("__name__") in _main_modules
        if is_strategy and name in frame.f_globals and not name.startswith("__"):
            return frame.f_globals[name]
    raise AttributeError(f"module '__main__' has no attribute {name!r}")


def cached_again(function: Callable[..., Any], settings: Mapping[str, Any]) -> object:
    """Rebuild a pickled function that was under `functools.lru_cache`."""
    return lru_cache(**settings)(function)
