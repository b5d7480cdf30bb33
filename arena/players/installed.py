"""Installed strategies, found from package metadata without importing any of them."""

import json
import os
import pkgutil
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from arena.errors import InputError
from arena.game import Game
from arena.game.simple.adapter import SimpleAdapter
from arena.players.finding.imports import imports_beside, top_level_spec
from arena.referee.own_game import defining_class
from arena.referee.plugins.hooks import entry_points
from arena.sandbox.interpreter import ARENA, site_packages
from arena.text import suggest

GROUP = "arena.strategies"


@dataclass(frozen=True)
class Strategy:
    name: str
    target: str
    distribution: metadata.Distribution

    @property
    def package(self) -> str:
        return canonicalize_name(self.distribution.name)

    @property
    def long_name(self) -> str:
        return f"{self.package}/{self.name}"

    @property
    def is_built_in(self) -> bool:
        return self.package == "frog-arena"


def strategies(distributions: Iterable[metadata.Distribution] | None = None) -> list[Strategy]:
    """Return the strategies of these packages, or of all that are installed."""
    found = [
        Strategy(point.name, point.value.partition("[")[0].replace(" ", ""), package)
        for package, point in entry_points(GROUP, distributions)
    ]
    return sorted(found, key=lambda strategy: (strategy.name, strategy.package))


class Unpacked(metadata.PathDistribution):
    """A submitted wheel's `.dist-info` folder."""

    def read_text(self, filename: str | os.PathLike[str]) -> str | None:
        """Accept metadata that is not UTF-8, as uv does."""
        try:
            return super().read_text(filename)
        except UnicodeDecodeError:
            return Path(str(self._path), filename).read_text("latin-1")


def shortest_name(strategy: Strategy, among: list[Strategy]) -> str:
    namesakes = _preferred([other for other in among if other.name == strategy.name])
    return strategy.name if namesakes == [strategy] else strategy.long_name


def _preferred(namesakes: list[Strategy]) -> list[Strategy]:
    """A user's strategy overrides a built-in with the same name."""
    return [strategy for strategy in namesakes if not strategy.is_built_in] or namesakes


def pick(name: str, among: list[Strategy]) -> Strategy:
    """Return the strategy called `name` or `package-name/name`."""
    package, _, short = name.rpartition("/")
    matches = _preferred(
        [s for s in among if s.name == short and canonicalize_name(package) in ("", s.package)]
    )
    if not matches:
        names = [strategy.long_name if package else strategy.name for strategy in among]
        raise InputError(f'there is no strategy "{name}". {suggest(name, names)}')
    if len(matches) > 1:
        choices = " or ".join(f'"{strategy.long_name}"' for strategy in matches)
        raise InputError(f'several packages offer a strategy "{name}". Write {choices}.')
    return matches[0]


def own_modules(strategy: Strategy) -> dict[str, str]:
    """Map the top-level modules of a strategy's package to their paths."""
    module = strategy.target.partition(":")[0]
    if strategy.is_built_in:
        return locate([module])
    return package_modules(strategy.distribution, module)


def own_code(module: str) -> dict[str, str]:
    """Map a module's top-level package to its path, with the modules beside it that it imports."""
    modules = locate([module])
    for place in map(Path, list(modules.values())):
        if str(place.parent) not in site_packages():  # A checkout's metadata may list nothing.
            beside = imports_beside(place).modules
            modules |= {
                name: str(path) for name, path in beside.items() if path.parent == place.parent
            }
    return modules


def package_modules(package: metadata.Distribution, entry_module: str) -> dict[str, str]:
    """Map a package's top-level modules to their paths, with those that its entry point imports."""
    modules = own_code(entry_module)
    for name, path in locate(_top_level(package)).items():
        # In a checkout, any folder passes for a namespace package, results/ too.
        if Path(path).is_file() or Path(path, "__init__.py").exists():
            modules[name] = path
    return modules


def dependency_modules(distribution: metadata.Distribution) -> dict[str, str]:
    """Map the modules that a package needs and that a child would not find in site-packages.

    Those are editable installs and entries of PYTHONPATH.
    """
    names = []
    for needed in dependencies(distribution):
        if _is_editable(needed) or str(needed.locate_file("")) not in site_packages():
            names += _importable_names(needed)
    return locate(names)


def editable_modules(imported: Iterable[str]) -> dict[str, str]:
    """Map those of these modules that are editable installs, and what they need, to their paths."""
    places = locate(set(imported) - {"arena_strategies"})
    libraries = site_packages()
    wanted = {name for name, path in places.items() if str(Path(path).parent) not in libraries}
    modules: dict[str, str] = {}
    for distribution in filter(_is_editable, metadata.distributions() if wanted else ()):
        if wanted.intersection(names := _importable_names(distribution)):
            modules |= dependency_modules(distribution) | locate(names)
    return modules


def undeclared_modules(folders: list[str]) -> frozenset[str]:
    """Return the installed modules that are not in a submission's folders, nor needed by Arena."""
    arenas = dependencies(metadata.distribution("frog-arena"))
    declared = {"arena", "arena_strategies", *sys.stdlib_module_names}
    declared |= {module for needed in arenas for module in _top_level(needed)}
    declared |= {module.name for module in pkgutil.iter_modules(folders)}
    declared |= {path.name for folder in folders for path in Path(folder).iterdir()}
    return frozenset(module.name for module in pkgutil.iter_modules(site_packages())) - declared


def dependencies(distribution: metadata.Distribution) -> Iterator[metadata.Distribution]:
    """Yield the installed packages that it needs, directly or not, other than Arena."""
    seen, queue = {"frog-arena"}, [distribution]
    while queue:
        for line in queue.pop().requires or ():
            try:
                requirement = Requirement(line)
                name = canonicalize_name(requirement.name)
                if name in seen or (requirement.marker and not requirement.marker.evaluate()):
                    continue
                seen.add(name)
                queue.append(metadata.distribution(name))
            except (InvalidRequirement, metadata.PackageNotFoundError):
                continue  # The import will fail, and say so.
            yield queue[-1]


def built_ins() -> dict[str, str]:
    return locate(["arena_strategies"])


def observer_modules(game: Game) -> dict[str, str]:
    """Map the installed packages that a game's views need to their paths. Strategies read them."""
    return locate([game.observer.partition(":")[0], searched_module(game)])


def searched_module(game: Game) -> str:
    """Name the module whose code `view.state()` runs in a strategy's process, if there is one."""
    is_open = isinstance(game, SimpleAdapter) and not game.has_secrets
    return defining_class(game).__module__ if is_open else ""


def locate(modules: Iterable[str]) -> dict[str, str]:
    """Map the top-level packages of these modules to their paths, leaving out our own."""
    places = {}
    for module in modules:
        # Only the top level: `find_spec` on a dotted name would import its parents.
        top = module.partition(".")[0]
        if top in sys.stdlib_module_names or top == "__main__" or not top.isidentifier():
            continue
        if not (spec := top_level_spec(top)):
            continue
        if first := next(filter(None, spec.submodule_search_locations or [spec.origin or ""]), ""):
            place = Path(first).resolve()
            if place.exists() and place != ARENA:
                places[top] = str(place)
    return places


def _top_level(distribution: metadata.Distribution) -> list[str]:
    if listed := distribution.read_text("top_level.txt"):
        return listed.split()
    files = [file for file in distribution.files or () if file.suffix == ".py"]
    return sorted({file.parts[0].removesuffix(".py") for file in files})


def _importable_names(distribution: metadata.Distribution) -> list[str]:
    """Name the top-level modules of a package that may be an editable install.

    Only setuptools lists them. Other tools leave a .pth file with a folder, or an import hook.
    """
    names = _top_level(distribution)
    if distribution.read_text("top_level.txt"):
        return names
    files = distribution.files if _is_editable(distribution) else None
    for file in files or ():
        if file.suffix in (".pth", ".py") and len(file.parts) == 1:
            text = Path(file.locate()).read_text(errors="replace")
            names += re.findall(r"""\.map_module\(['"](\w+)""", text)
            folders = [line for line in text.splitlines() if Path(line).is_absolute()]
            names += [module.name for module in pkgutil.iter_modules(folders)]
    return [*names, canonicalize_name(distribution.name).replace("-", "_")]


def _is_editable(distribution: metadata.Distribution) -> bool:
    try:
        origin = json.loads(distribution.read_text("direct_url.json") or "")
        return bool(origin["dir_info"]["editable"])
    except (ValueError, KeyError, TypeError):
        return False
